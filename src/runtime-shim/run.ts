import { compile } from './compile.js'
import type { Cordis3Context, Cordis4Context, CordisContext } from './cordis.js'
import { loadAndUnload } from './drives.js'
import { Host, type Drive, type RunOptions, type Steps } from './host.js'
import { Recorder } from './recorder.js'
import type { Runtime } from './runtime.js'
import { evaluate } from './sandbox.js'
import type { Trace } from './trace.js'

/** Evaluates a TypeScript or JavaScript module beside a new root context, drives it, and returns what happened. */
export async function run(
  runtime: Runtime,
  source: string,
  drive: Drive = loadAndUnload,
  { modules = {} }: RunOptions = {},
): Promise<Trace> {
  const recorder = new Recorder()
  const steps: Steps = { mark: label => recorder.record('mark', label), hold: label => recorder.hold(label) }
  const sandbox = evaluate(compile(source), runtime, recorder, typeof modules === 'function' ? modules(steps) : modules)
  const host = new Host(runtime, await startRoot(runtime, recorder), sandbox, recorder)
  await drive(host)
  await recorder.settle()
  if (host.awaited.length > 0) recorder.report('error', `The plugin never became active: it waits for ${host.awaited.join(', ')}.`)
  return recorder.trace
}

async function startRoot(runtime: Runtime, recorder: Recorder): Promise<CordisContext> {
  const root = new runtime.module.Context()
  if (runtime.major === 4) {
    (root as Cordis4Context).logger.exporter({
      export({ type, args }) {
        if (type === 'error') recorder.report('error', args[0])
      },
    })
    return root
  }
  const { lifecycle } = root as Cordis3Context
  for (const kind of ['warning', 'error'] as const) {
    // Cordis 3 prints these through built-in listeners, and has no option to turn them off.
    lifecycle._hooks[`internal/${kind}`] = []
    root.on(`internal/${kind}`, reason => recorder.report(kind, reason))
  }
  await lifecycle.start()
  return root
}
