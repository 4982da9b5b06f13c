import { join } from 'node:path'
import { statOf } from '../../project/file-cache.js'
import { parentInRepository } from '../../project/paths.js'

export const NOT_COVERED = 'not covered by a tsconfig'

/** The nearest first. */
export function tsconfigsAbove(directory: string): string[] {
  const parent = parentInRepository(directory)
  const here = ['tsconfig.json', 'jsconfig.json'].map(name => join(directory, name)).filter(path => statOf(path)?.isFile())
  return [...here, ...parent ? tsconfigsAbove(parent) : []]
}
