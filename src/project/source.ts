import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'

/** The largest file that is read. ESLint's tree of dense code takes several hundred times the size of the text. */
export const MAX_BYTES = 1024 * 1024

export interface Source {
  /** With its byte order mark, if it has one. */
  text: string
  /** False when decoding replaced bytes, so that writing the text back would change them. */
  isExact: boolean
}

export class TooLargeError extends Error {
  constructor() {
    super(`larger than the limit of ${MAX_BYTES / 1024 / 1024} MiB`)
  }
}

/** Throws an error whose message is the reason why the file cannot be read. */
export function readSource(path: string): Source {
  if (statSync(path).size > MAX_BYTES) throw new TooLargeError()
  return decodeSource(readFileSync(path))
}

export function decodeSource(bytes: Buffer): Source {
  if (isUtf16(bytes)) throw new Error('encoded as UTF-16; save it as UTF-8')
  return { text: bytes.toString(), isExact: isUtf8(bytes) }
}

/** By its byte order mark, or by the zero byte that goes with each ASCII character. */
function isUtf16(bytes: Buffer): boolean {
  return /^(?:\xFF\xFE|\xFE\xFF|(?:\0[^\0]){2}|(?:[^\0]\0){2})/.test(bytes.toString('latin1', 0, 4))
}
