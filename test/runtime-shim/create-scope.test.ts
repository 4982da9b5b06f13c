import * as dshScope from '@deepseek-ai/dsh-scope'
import { describe, expect, it } from 'vitest'
import { run } from '../../src/runtime-shim/index.js'
import { CORDIS_4 } from './runtimes.js'

const yielded = (form: string): string => `ctx.effect(function* () { yield () => mark('tail'); yield ${form}; yield () => close('first') })`

/** Each body runs with a `scope` whose cleanup is `close(scope)`, and is followed by the steps that it must give. */
const PROGRAMS: Record<string, [body: string, ...steps: string[]]> = {
  'is adopted as rawDispose': [yielded('scope.rawDispose'), 'close(first)-', 'close(scope)+', 'close(scope)-', 'mark(tail)'],
  'races behind a wrapper': [yielded('() => scope.rawDispose()'), 'close(scope)+', 'close(first)-', 'mark(tail)', 'close(scope)-'],
  'races, but is waited for, as dispose': [yielded('scope.dispose'), 'close(scope)+', 'close(first)-', 'close(scope)-', 'mark(tail)'],
  'ends with its owner': ['', 'unload+', 'close(scope)-', 'unload-'],
  'gives all callers one promise': ['if (scope.dispose() === scope.dispose()) mark("shared")', 'mark(shared)'],
  'waits in dispose after rawDispose was called': ['scope.rawDispose(); await scope.dispose(); mark("done")', 'close(scope)-', 'mark(done)'],
  'does not own the scopes that name it as parent': [
    'createScope(ctx, {}, { parent: key }).ctx.effect(() => () => close("child")); await scope.dispose()',
    'close(scope)-', 'unload+', 'close(child)+',
  ],
  'owns the scopes made on its context': [
    'createScope(scope.ctx, {}).ctx.effect(() => () => close("child")); await scope.dispose()',
    'close(child)-', 'unload+',
  ],
}

describe.each(CORDIS_4)('createScope on $version, like @deepseek-ai/dsh-scope,', runtime => {
  it.each(Object.entries(PROGRAMS))('%s', async (_, [body, ...steps]) => {
    const source = `
      import { createScope } from '@deepseek-ai/dsh-scope'
      declare function close(name: string): Promise<void>
      declare function mark(name: string): void
      export async function apply(ctx) {
        const key = {}
        const scope = createScope(ctx, key)
        scope.ctx.effect(() => () => close('scope'))
        ${body}
      }`
    const ours = await run(runtime, source)
    const real = await run(runtime, source, undefined, { modules: { '@deepseek-ai/dsh-scope': dshScope } })
    expect(ours.events).toEqual(real.events)
    expect(real.has(...steps), String(real)).toBe(true)
  })
})
