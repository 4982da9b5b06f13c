import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { must } from '../package/shell.js'

interface Packed {
  name: string
  filename: string
}

/** Unpacks each package into `<directory>/<its name>`. Nothing is installed, and none of its code runs. */
export async function download(specs: string[], directory: string): Promise<void> {
  const packed: Packed[] = JSON.parse(await must(directory, 'npm', 'pack', '--json', '--ignore-scripts', ...specs))
  for (const { name, filename } of packed) {
    mkdirSync(join(directory, name), { recursive: true })
    await must(directory, 'tar', '-xzf', filename, '-C', name, '--strip-components=1')
  }
}
