import { randomUUID } from 'node:crypto'
import {
  accessSync, closeSync, constants, fchmodSync, fchownSync, fsyncSync, openSync, readFileSync, realpathSync, renameSync, rmSync, statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import type { Source } from '../../project/source.js'

/** Throws, and leaves the file as it is, if writing would lose anything. */
export function writeFixed(path: string, before: Source, fixed: string): void {
  if (!before.isExact) throw new Error('it has bytes that are not UTF-8, which writing it would change')
  // The rename would replace a read-only file without complaint.
  accessSync(path, constants.W_OK)
  if (readFileSync(path, 'utf8') !== before.text) throw new Error('it changed while it was being linted')
  const isCrlf = before.text.includes('\r\n') && !/(?<!\r)\n/.test(before.text)
  replaceFile(path, isCrlf ? fixed.replace(/\r?\n/g, '\r\n') : fixed)
}

/**
 * Gives a file its new text in one step, or throws and leaves it as it was. Its mode, its owner and a symbolic link to it stay.
 * write-file-atomic will not do: on a full disk it takes a short write for a whole one.
 */
export function replaceFile(path: string, text: string): void {
  const real = realpathSync.native(path)
  const { mode, uid, gid } = statSync(real)
  const temporary = join(dirname(real), `.cordis-lint-${randomUUID()}.tmp`)
  const file = openSync(temporary, 'wx', mode)
  try {
    try {
      writeFileSync(file, text)
      ifAllowed(() => fchownSync(file, uid, gid))
      ifAllowed(() => fchmodSync(file, mode))
      fsyncSync(file)
    } finally {
      closeSync(file)
    }
    renameSync(temporary, real)
  } catch (error) {
    rmSync(temporary, { force: true })
    throw error
  }
}

/** Only root may give a file away, and some file systems have no owners or modes. */
function ifAllowed(change: () => void): void {
  try {
    change()
  } catch (error) {
    if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error
  }
}
