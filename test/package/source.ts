import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import manifest from '../../package.json' with { type: 'json' }
import { CHECKOUT, must, writeFiles } from './shell.js'

/**
 * Makes `directory` what a clone would be if the working tree were committed. Packing and installing from git both
 * rebuild dist, which must not happen in the checkout while other tests read it.
 */
async function copySource(directory: string): Promise<void> {
  const listed = await must(CHECKOUT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const file of listed.split('\0')) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(directory, file))
  }
}

export async function commitAll(directory: string): Promise<void> {
  await must(directory, 'git', 'init', '--quiet')
  await must(directory, 'git', 'add', '--all')
  await must(directory, 'git', 'commit', '--quiet', '--no-verify', '--no-gpg-sign', '--message', 'Snapshot')
}

/** Makes `directory` a clone with the tarball in it. The checkout's packages stand for `npm ci`, which made them. */
export async function pack(directory: string): Promise<string> {
  await copySource(directory)
  symlinkSync(join(CHECKOUT, 'node_modules'), join(directory, 'node_modules'), 'junction')
  const output = await must(directory, 'npm', 'pack')
  return join(directory, output.trim().split('\n').at(-1)!)
}

/** An install from git first installs every dev dependency, which takes a minute. This repository has only those of the build. */
export async function publishRepository(directory: string): Promise<void> {
  await copySource(directory)
  const built = readdirSync(join(CHECKOUT, 'dist'), { recursive: true, encoding: 'utf8' }).filter(file => file.endsWith('.js'))
    .map(file => readFileSync(join(CHECKOUT, 'dist', file), 'utf8')).join('\n')
  const isNeeded = (name: string): boolean => ['esbuild', '@types/node'].includes(name) || built.includes(`node_modules/${name}/`)
  const devDependencies = Object.fromEntries(Object.entries(manifest.devDependencies).filter(([name]) => isNeeded(name)))
  await commitAll(writeFiles(directory, { 'package.json': { ...manifest, devDependencies } }))
}
