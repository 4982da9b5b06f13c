// What a plugin's package says about how to run it.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { packageNameOf } from '../cordis/packages.js'
import { Source } from '../package/summaries.js'
import { cordisOfPackage } from '../project/cordis-version.js'
import type { Settings } from '../project/settings.js'
import { findPackage } from '../runtime-shim/runtime.js'
import { findEntry } from './entry.js'
import { NoVerdict } from './report.js'

/** The Cordis that a file is written for, as the rules see it. */
export function cordisMajorOf(file: string, text: string, settings: Settings): 3 | 4 {
  const { releases } = cordisOfPackage(file, [...new Source(file, text).summary?.specifiers ?? []], settings)
  return releases.length > 0 && releases.every(({ major }) => major === 3) ? 3 : 4
}

/** The file for a plugin that the user named: by a path from `cwd`, or as a package that the checked one can import. */
export function findPlugin(name: string, cwd: string, directory: string): string {
  try {
    if (existsSync(resolve(cwd, name))) return findEntry(resolve(cwd, name)).file
    const installed = packageNameOf(name) === name ? findPackage(name, directory) : undefined
    return installed ? findEntry(installed.directory).file : createRequire(join(directory, 'package.json')).resolve(name)
  } catch (error) {
    throw new NoVerdict(`--with ${name}: ${error instanceof NoVerdict ? error.message : 'There is no such file or installed package.'}`)
  }
}
