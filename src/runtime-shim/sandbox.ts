import { EventEmitter } from 'node:events'
import { compileFunction } from 'node:vm'
import { isCorePackage, SCOPE_PACKAGE } from '../cordis/packages.js'
import type { Compiled } from './compile.js'
import { createScope } from './create-scope.js'
import type { Recorder } from './recorder.js'
import type { Runtime } from './runtime.js'

/** A shorter timeout stays real, since a source may sleep on it. */
const HELD_TIMEOUT_MS = 1000

/** One evaluation of a source text. Its intervals, long timeouts and `process` are its own, so a leak ends with the run. */
export interface Sandbox {
  exports: Record<string, unknown>
  /** What a tick calls. A held timeout is among them until it has fired. */
  intervals: ReadonlyMap<unknown, () => void>
  process: { emit(event: string): unknown }
}

/** `modules.globalThis`, where there is one, holds further globals for the source. */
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
    ...recordedTimers(intervals, recorder),
    ...modules.globalThis as object | undefined,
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

function recordedTimers(running: Map<unknown, () => void>, recorder: Recorder): Record<string, unknown> {
  const start = (label: string, fire: () => void): object => {
    const timer = { ref: () => timer, unref: () => timer }
    running.set(timer, fire)
    recorder.record('mark', label)
    return timer
  }
  const clear = (label: string) => (timer: unknown): void => {
    if (running.delete(timer)) recorder.record('mark', label)
    else clearTimeout(timer as NodeJS.Timeout | undefined)
  }
  return {
    setInterval: (callback: () => void) => start('setInterval', callback),
    clearInterval: clear('clearInterval'),
    setTimeout(callback: (...args: unknown[]) => void, delay = 0, ...args: unknown[]) {
      const isLong = delay >= HELD_TIMEOUT_MS
      if (!isLong) return setTimeout(callback, delay, ...args)
      const timer: object = start('setTimeout', () => {
        if (running.delete(timer)) callback(...args)
      })
      return timer
    },
    clearTimeout: clear('clearTimeout'),
  }
}
