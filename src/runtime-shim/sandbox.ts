import { EventEmitter } from 'node:events'
import { compileFunction } from 'node:vm'
import { isCorePackage, SCOPE_PACKAGE } from '../cordis/packages.js'
import type { Compiled } from './compile.js'
import { createScope } from './create-scope.js'
import type { Recorder } from './recorder.js'
import type { Runtime } from './runtime.js'

/** One evaluation of a source text. Its intervals and `process` are its own, so a leak ends with the run. */
export interface Sandbox {
  exports: Record<string, unknown>
  intervals: ReadonlyMap<unknown, () => void>
  process: { emit(event: string): unknown }
}

export function evaluate({ code, steps }: Compiled, runtime: Runtime, recorder: Recorder, modules: Record<string, unknown>): Sandbox {
  const intervals = new Map<unknown, () => void>()
  const sandbox = { exports: {}, intervals, process: new EventEmitter() }
  const globals: Record<string, unknown> = {
    exports: sandbox.exports,
    process: sandbox.process,
    require(specifier: string) {
      if (Object.hasOwn(modules, specifier)) return modules[specifier]
      if (isCorePackage(specifier)) return runtime.module
      if (specifier === SCOPE_PACKAGE) return { createScope }
      throw new Error(`The source imports ${specifier}, which is not among the modules given to the run.`)
    },
    setInterval(callback: () => void) {
      const timer = { ref: () => timer, unref: () => timer }
      intervals.set(timer, callback)
      recorder.record('mark', 'setInterval')
      return timer
    },
    clearInterval(timer: unknown) {
      if (intervals.delete(timer)) recorder.record('mark', 'clearInterval')
    },
  }
  for (const { name, async } of steps) {
    globals[name] = (...args: unknown[]) => {
      const words = args.filter(argument => typeof argument === 'string')
      const label = words.length > 0 ? `${name}(${words.join(', ')})` : name
      return async ? recorder.hold(label) : recorder.record('mark', label)
    }
  }
  Reflect.apply(compileFunction(code, Object.keys(globals), { filename: 'plugin.js' }), undefined, Object.values(globals))
  return sandbox
}
