import { PUBLISHED_WATERFALLS } from './published.js'

/** An event whose listeners wrap one another: each gets `next`, which runs the rest. */
export interface Waterfall {
  /** The index of `next` among a listener's parameters. More than one where releases differ. */
  nextAt: readonly number[]
  /** The caller uses the result at once, so a promise breaks it. */
  isSync: boolean
  /** Whether the caller needs a value, takes `undefined` as an answer, or only waits. */
  result: 'required' | 'optional' | 'none'
}

/** The waterfall events of Cordis 4, its loader and dsh. */
export const WATERFALLS: ReadonlyMap<string, Waterfall> = new Map<string, Waterfall>([
  // The rows below were read with their callers, and override what the types of one release say.
  ...Object.entries(PUBLISHED_WATERFALLS),
  ['agent/pre-step', { nextAt: [1], isSync: false, result: 'required' }],
  ['agent/request', { nextAt: [1], isSync: false, result: 'required' }],
  ['agent/request-error', { nextAt: [1], isSync: false, result: 'optional' }],
  ['approval/request', { nextAt: [1], isSync: false, result: 'required' }],
  ['fs/edit-intent', { nextAt: [2], isSync: false, result: 'optional' }],
  ['fs/write-intent', { nextAt: [2], isSync: false, result: 'optional' }],
  ['internal/config', { nextAt: [1], isSync: true, result: 'required' }],
  ['internal/get', { nextAt: [3], isSync: true, result: 'required' }],
  ['internal/set', { nextAt: [4], isSync: true, result: 'required' }],
  // A listener that does not call `next` vetoes the restart.
  ['internal/update', { nextAt: [1, 2], isSync: false, result: 'none' }],
  // The result is an async iterable, so an async generator is a right listener.
  ['llm/stream', { nextAt: [1], isSync: true, result: 'required' }],
  ['loader/patch-context', { nextAt: [1], isSync: false, result: 'none' }],
  ['session-telemetry/record', { nextAt: [1], isSync: true, result: 'required' }],
  ['system-prompt/assemble', { nextAt: [2], isSync: false, result: 'required' }],
  ['tools/code-dispatch-log', { nextAt: [1], isSync: false, result: 'required' }],
  ['tools/execute', { nextAt: [1], isSync: false, result: 'required' }],
  ['tools/post-execute', { nextAt: [2], isSync: false, result: 'required' }],
  ['tools/pre-execute', { nextAt: [1], isSync: false, result: 'required' }],
])
