// The process in which the plugin runs. The command ends it, once it has the final message.
import { writeSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { setInterval } from 'node:timers'
import { Worker } from 'node:worker_threads'
import { Check } from '../check.js'
import { describeError } from '../errors.js'
import { BREAK_IN, MESSAGES_FD, type Job, type Message } from '../job.js'
import { ownFile } from '../own-files.js'
import { endProcessTree } from '../processes.js'
import { emptyReport } from '../report.js'
import { Rig } from '../rig.js'
import { loadHostRuntime } from '../runtime.js'
import type { Provider } from '../services/providers.js'
import type { Subject } from '../stage.js'
import { authorsLineIn } from '../watch/origins.js'
import { captureStack } from '../watch/sources.js'
import { importPlugin, installLoader, NeedsTypeScript } from './loader.js'

const REMEDIES = {
  service: 'Pass the real service with --with <module>.',
  config: 'Pass one with --config <JSON file>.',
  timeout: 'Pass a larger --timeout.',
}

let rig: Rig | undefined

/** The command is gone, so nothing else would end these. */
function endAll(): void {
  for (const pid of [...rig?.resources.childPids ?? [], process.pid]) endProcessTree(pid)
}

function send(message: Message): void {
  const children = rig?.resources.childPids ?? []
  try {
    const bytes = Buffer.from(`${JSON.stringify({ ...message, children })}\n`)
    for (let written = 0; written < bytes.length;) written += writeSync(MESSAGES_FD, bytes, written)
  } catch {
    endAll()
  }
}

async function importAll(job: Job, within: Rig): Promise<Subject> {
  const { sources } = within.ledger.origins
  const load = (owner: 'host' | 'plugin', file: string): Promise<{ plugin: unknown }> =>
    within.within({ owner, load: 0 }, () => importPlugin(file, sources, job.typescript))
  const providers: Provider[] = []
  for (const { name, file } of job.with) providers.push({ name, ...await load('host', file) })
  return { ...await load('plugin', job.entry), config: job.config, inject: job.inject, providers }
}

async function run(job: Job): Promise<Message> {
  const runtime = await loadHostRuntime(job.directory, job.major)
  await installLoader(runtime, job.typescript)
  const { directory, bindings, limit, interrupt } = job
  const hostFiles = job.with.map(({ file }) => file)
  const own = rig = new Rig({ runtime, directory, bindings, hostFiles, remedies: REMEDIES, ownsProcess: true })
  own.findings.report.runtime = runtime.label
  own.resources.onChildren = () => send({})
  const check = new Check(own, { limit, interrupt, onStep: () => send({ report: own.summarize(), when: own.findings.step.when }) })
  Reflect.set(globalThis, Symbol.for(BREAK_IN), (isAbandoned: boolean) => {
    if (isAbandoned) return endAll()
    const { origins } = own.ledger
    // This may be inside any call at all, so it must not start the inspector.
    own.findings.locatePlugin = () => undefined
    check.reportBlocked(authorsLineIn(origins.sources.framesOf(captureStack())) ?? origins.siteOf(own.resources.lastActive))
    send({ report: own.summarize(), isFinal: true })
  })
  setInterval(send, 100, {}).unref()
  return { report: await check.run(() => importAll(job, own)) }
}

new Worker(ownFile('dist/reload/child/watchdog.js'), { execArgv: [] }).unref()
// Node opens these at their first use, which is not to be the plugin's.
void [process.stdout, process.stderr]

void text(process.stdin).then(input => run(JSON.parse(input) as Job)).catch((error: unknown): Message => {
  if (error instanceof NeedsTypeScript) return { needsTypeScript: true }
  return { report: { ...rig?.summarize() ?? emptyReport(), obstacle: { message: `The check failed: ${describeError(error)}.` } } }
}).then(message => {
  send({ ...message, isFinal: true })
  // Not to exit: the plugin's `exit` listeners would run, and the watchdog is to end the group if the command does not.
  setInterval(() => {}, 1000)
})
