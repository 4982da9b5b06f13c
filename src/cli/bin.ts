#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8'
import { main } from './main.js'

// A run is over before inlining pays: on a large project it takes a fifth of the processor time, and holds up all other optimising.
setFlagsFromString('--no-turbo-inlining')

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may stop listening; the exit code still tells the verdict.
    if (error.code === 'EPIPE') return
    if (stream === process.stdout) process.stderr.write(`cordis-lint: The report could not be written: ${error.message}\n`)
    process.exitCode = 2
  })
}

const code = await main(process.argv.slice(2), {
  cwd: process.cwd(),
  stdout: process.stdout,
  stderr: process.stderr,
  // Opened only when it is read.
  stdin: { [Symbol.asyncIterator]: () => process.stdin[Symbol.asyncIterator]() as AsyncIterator<Buffer> },
})
// Not process.exit(), which would cut off output that a pipe has yet to take.
process.exitCode ??= code
