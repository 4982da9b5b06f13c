import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { onTestFinished } from 'vitest'
import { ROOT } from './runtimes.js'

/** A folder outside the checkout, removed after the test. Objects are written as JSON, and `links` maps paths to targets. */
export function project(files: Record<string, string | object> = {}, links: Record<string, string> = {}, onFinished: (cleanUp: () => void) => void = onTestFinished): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'cordis shim 插件 ')))
  onFinished(() => rmSync(directory, { recursive: true, force: true }))
  const prepare = (path: string): string => {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    return join(directory, path)
  }
  for (const [path, content] of Object.entries(files)) writeFileSync(prepare(path), typeof content === 'string' ? content : JSON.stringify(content))
  for (const [path, target] of Object.entries(links)) symlinkSync(target.startsWith('.') ? join(directory, target) : installed(target), prepare(path), 'junction')
  return directory
}

function installed(specifier: string): string {
  return join(ROOT, 'node_modules', specifier)
}

/** The files of a package that calls itself `name` at `version`, and is really the Cordis 4 behind `specifier`. */
export function relabelled(specifier: string, name: string, version: string): Record<string, string | object> {
  return {
    [`node_modules/${name}/package.json`]: { name, version, type: 'module', exports: './index.js' },
    [`node_modules/${name}/index.js`]: `export * from ${JSON.stringify(pathToFileURL(join(installed(specifier), 'lib/index.js')))}`,
  }
}
