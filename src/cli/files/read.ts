import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { whyGenerated } from '../../project/generated.js'
import { decodeSource, MAX_BYTES, readSource, TooLargeError, type Source } from '../../project/source.js'
import type { Target } from './discover.js'

const SAMPLE_BYTES = 128 * 1024

/** Stops once the limit is passed, so that an endless stream is refused too. */
export async function readStdin(stdin: AsyncIterable<Buffer> | Buffer[]): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of stdin) {
    chunks.push(chunk)
    size += chunk.length
    if (size > MAX_BYTES) break
  }
  return Buffer.concat(chunks)
}

/** The source, or else the reason to skip it, with its text or a sample. Throws where it cannot be read. */
export function readTarget({ path, named, piped }: Target): Source | { reason: string, text: string } {
  if ((piped?.length ?? statSync(path).size) > MAX_BYTES) {
    const text = named || piped ? undefined : sampleOf(path)
    const reason = text && whyGenerated(path, text)
    if (reason) return { reason, text }
    throw new TooLargeError()
  }
  const source = piped ? decodeSource(piped) : readSource(path)
  const reason = !named && whyGenerated(path, source.text)
  return reason ? { reason, text: source.text } : source
}

/** The start and the end of a file that is too large to read, which is enough to tell a bundle. */
function sampleOf(path: string): string {
  const buffer = Buffer.alloc(2 * SAMPLE_BYTES)
  const file = openSync(path, 'r')
  try {
    readSync(file, buffer, 0, SAMPLE_BYTES, 0)
    readSync(file, buffer, SAMPLE_BYTES, SAMPLE_BYTES, statSync(path).size - SAMPLE_BYTES)
  } finally {
    closeSync(file)
  }
  return buffer.toString()
}
