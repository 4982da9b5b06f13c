import { randomUUID } from 'node:crypto'
import {
  accessSync, closeSync, constants, fchmodSync, fchownSync, fsyncSync, openSync, readFileSync, realpathSync, renameSync, rmSync, statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Source } from '../../project/source.js'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Throws, and leaves the file as it is, if writing would lose anything. */
export function writeFixed(path: string, before: Source, fixed: string): void {
  // The rename would replace a read-only file without complaint.
  accessSync(path, constants.W_OK)
  if (readFileSync(path, 'utf8') !== before.text) throw new Error('it changed while it was being linted')
  replaceFile(path, fixed)
}

/** Holds back Ctrl-C and its kin until `write` is over, so that no temporary file stays behind. */
export async function withoutInterruption<T>(write: () => T): Promise<T> {
  let received: NodeJS.Signals | undefined
  const hold = (signal: NodeJS.Signals): void => void (received ??= signal)
  for (const signal of SIGNALS) process.on(signal, hold)
  try {
    return write()
  } finally {
    // A signal is delivered when the event loop polls, which it has done by the second of these.
    await setImmediate()
    await setImmediate()
    for (const signal of SIGNALS) process.off(signal, hold)
    if (received) process.kill(process.pid, received)
  }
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
