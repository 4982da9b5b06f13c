// Runs a job in a child process, whatever the plugin does to that process.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import type { Duplex } from 'node:stream'
import { MESSAGES_FD, WATCHDOG_FD, type Job, type Message } from './job.js'
import { ownFile } from './own-files.js'
import { endProcessTree } from './processes.js'
import { emptyReport, type Report } from './report.js'

/** For Node and Cordis to start, before any code of the plugin's runs. */
const START_LIMIT = 30_000
/** For a busy child to say where it is. */
const ANSWER_LIMIT = 2000
const MAX_STDERR = 4000

export async function supervise(job: Job): Promise<Report> {
  const { report, needsTypeScript } = await runChild(job)
  return needsTypeScript ? supervise({ ...job, typescript: true }) : report
}

async function runChild(job: Job): Promise<Message & { report: Report }> {
  const child = spawn(process.execPath, ['--enable-source-maps', ownFile('dist/reload/child/main.js')], {
    cwd: job.directory,
    stdio: ['pipe', 'ignore', 'pipe', 'pipe', 'pipe'],
    // Its own process group, so that one signal ends all that the plugin started.
    detached: process.platform !== 'win32',
  })
  const [messages, watchdog] = [child.stdio[MESSAGES_FD], child.stdio[WATCHDOG_FD]] as [Duplex, Duplex]
  const state: Message & { report: Report } = { report: emptyReport(), when: 'at its start' }
  let stderr = ''
  let isBlocked = false
  let timer: NodeJS.Timeout | undefined

  const endAll = (): void => {
    for (const pid of [...state.children?.splice(0) ?? [], child.pid]) if (pid !== undefined) endProcessTree(pid)
  }
  const expectNewsWithin = (limit: number): void => {
    clearTimeout(timer)
    timer = setTimeout(() => {
      isBlocked = true
      watchdog.write('?')
      timer = setTimeout(endAll, ANSWER_LIMIT)
    }, limit)
  }

  // A pipe breaks when the child ends, which its exit then explains.
  for (const stream of [child.stdin!, messages, watchdog]) stream.on('error', () => {})
  child.stdin!.end(JSON.stringify(job))
  child.stderr!.setEncoding('utf8').on('data', (text: string) => stderr = (stderr + text).slice(-MAX_STDERR))
  expectNewsWithin(START_LIMIT)
  const lines = createInterface({ input: messages }).on('error', () => {}).on('line', line => {
    if (state.isFinal) return
    Object.assign(state, parseMessage(line))
    if (state.isFinal) endAll()
    else if (!isBlocked) expectNewsWithin(job.limit + 200)
  })

  try {
    const [ending] = await Promise.all([
      new Promise<string>((resolve, reject) => child.on('error', reject).on('exit', (code, signal) => {
        endAll()
        resolve(signal ? `signal ${signal}` : `exit code ${code}`)
      })),
      new Promise(resolve => messages.on('close', resolve)),
    ])
    if (state.isFinal) return state
    const said = /^.*(?:FATAL ERROR|Error).*$/m.exec(stderr)?.[0].trim()
    state.report.obstacle ??= {
      message: isBlocked
        ? `The plugin blocked its process for ${job.limit / 1000} s ${state.when}. If it does end: Pass a larger --timeout.`
        : `The plugin's process ended ${state.when}, with ${ending}${said ? `: ${said}` : ''}.`,
    }
    return state
  } finally {
    clearTimeout(timer)
    endAll()
    lines.close()
    for (const stream of child.stdio) stream?.destroy()
  }
}

/** A process that is killed may leave half a line. */
function parseMessage(line: string): Message {
  try {
    return JSON.parse(line) as Message
  } catch {
    return {}
  }
}
