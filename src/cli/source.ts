import { isUtf8 } from 'node:buffer'
import { accessSync, closeSync, constants, openSync, readFileSync, readSync, statSync } from 'node:fs'
import { replaceFile } from './replace-file.js'

const MAX_MEBIBYTES = 4
const MAX_BYTES = MAX_MEBIBYTES * 1024 * 1024
const SAMPLE_BYTES = 256 * 1024

export interface Source {
  /** With its byte order mark, if it has one. */
  text: string
  /** False when decoding replaced bytes, so that writing the text back would change them. */
  isExact: boolean
}

export class TooLargeError extends Error {
  /** The start and the end of the file, which is enough to tell a bundle. */
  readonly sample: string

  constructor(path: string, size: number) {
    super(`larger than the limit of ${MAX_MEBIBYTES} MiB`)
    const buffer = Buffer.alloc(2 * SAMPLE_BYTES)
    const file = openSync(path, 'r')
    try {
      readSync(file, buffer, 0, SAMPLE_BYTES, 0)
      readSync(file, buffer, SAMPLE_BYTES, SAMPLE_BYTES, size - SAMPLE_BYTES)
    } finally {
      closeSync(file)
    }
    this.sample = buffer.toString()
  }
}

/** Throws an error whose message is the reason why the file cannot be read. */
export function readSource(path: string): Source {
  const { size } = statSync(path)
  if (size > MAX_BYTES) throw new TooLargeError(path, size)
  const bytes = readFileSync(path)
  if (isUtf16(bytes)) throw new Error('encoded as UTF-16; save it as UTF-8')
  return { text: bytes.toString(), isExact: isUtf8(bytes) }
}

/** By its byte order mark, or by the zero byte that goes with each ASCII character. */
function isUtf16(bytes: Buffer): boolean {
  return /^(?:\xFF\xFE|\xFE\xFF|(?:\0[^\0]){2}|(?:[^\0]\0){2})/.test(bytes.toString('latin1', 0, 4))
}

/** Throws, and leaves the file as it is, if writing would lose anything. */
export function writeFixed(path: string, before: Source, fixed: string): void {
  if (!before.isExact) throw new Error('it has bytes that are not UTF-8, which writing it would change')
  // The rename would replace a read-only file without complaint.
  accessSync(path, constants.W_OK)
  if (readFileSync(path, 'utf8') !== before.text) throw new Error('it changed while it was being linted')
  const isCrlf = before.text.includes('\r\n') && !/(?<!\r)\n/.test(before.text)
  replaceFile(path, isCrlf ? fixed.replace(/\r?\n/g, '\r\n') : fixed)
}
