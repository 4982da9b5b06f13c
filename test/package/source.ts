import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, must } from './shell.js'

/**
 * Makes `directory` what a clone would be if the working tree were committed. Packing and installing from git both
 * rebuild dist, which must not happen in the checkout while other tests read it.
 */
export async function copySource(directory: string): Promise<string> {
  const listed = await must(CHECKOUT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const file of listed.split('\0')) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(directory, file))
  }
  return directory
}

export async function commitAll(directory: string): Promise<void> {
  await must(directory, 'git', 'init', '--quiet')
  await must(directory, 'git', 'add', '--all')
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false']
  await must(directory, 'git', ...identity, 'commit', '--quiet', '--no-verify', '--message', 'Snapshot')
}

/** The README's way to a tarball. */
export async function pack(directory: string): Promise<string> {
  await must(directory, 'npm', 'ci')
  const output = await must(directory, 'npm', 'pack')
  return join(directory, output.trim().split('\n').at(-1)!)
}
