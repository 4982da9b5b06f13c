import { spawnSync } from 'node:child_process'
import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const PRELOAD = fileURLToPath(new URL('peak-memory.cjs', import.meta.url))

/**
 * Runs the commands in turn, `rounds` times over, so that a slow spell of the machine falls on all of them.
 * Gives each one's lowest time and lowest peak memory.
 */
export function race(commands, { rounds, scratch }) {
  const runs = commands.map(() => [])
  for (let round = 0; round < rounds; round++) {
    commands.forEach((command, index) => runs[index].push(measure(command, scratch)))
  }
  return runs.map(list => ({
    seconds: Math.min(...list.map(run => run.seconds)),
    mebibytes: Math.min(...list.map(run => run.mebibytes)),
    reports: list[0].reports,
  }))
}

/** `read` takes the command's output and says what it did. It throws if the job was not done, as a crash is fast. */
function measure({ name, cwd, args, read }, scratch) {
  const [outputFile, peaks] = [join(scratch, 'output'), mkdtempSync(join(scratch, 'memory-'))]
  const output = openSync(outputFile, 'w')
  const start = performance.now()
  const { status, signal, stderr } = spawnSync(process.execPath, args, {
    cwd,
    // NODE_OPTIONS is replaced, so that a command that names no heap size gets Node's default.
    env: { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`, PEAK_MEMORY_DIRECTORY: peaks },
    stdio: ['ignore', output, 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  const elapsed = (performance.now() - start) / 1000
  closeSync(output)
  try {
    if (status !== 0 && status !== 1) throw new Error(`it ended with ${signal ?? `exit code ${status}`}`)
    const { seconds = elapsed, work, reports } = read(readFileSync(outputFile, 'utf8'))
    const mebibytes = readdirSync(peaks).reduce((sum, pid) => sum + Number(readFileSync(join(peaks, pid), 'utf8')), 0) / 1024
    console.log(`${name.padEnd(56)}${seconds.toFixed(3).padStart(8)} s${mebibytes.toFixed(0).padStart(7)} MiB  ${work ?? ''}`.trimEnd())
    return { seconds, mebibytes, reports }
  } catch (cause) {
    throw new Error(`${name} failed: ${cause.message}\n${stderr.slice(-2000)}`.trimEnd(), { cause })
  }
}
