// Generates plugins whose generator yields one cleanup after another. Step `i` ends in `close('i')`.
import fc from 'fast-check'

/** How a resource is made on a context, and where its exact disposer is. */
const RESOURCES = {
  effect: { make: (ctx: string, cleanup: string) => `${ctx}.effect(() => ${cleanup})`, disposer: '' },
  fiber: { make: (ctx: string, cleanup: string) => `${ctx}.plugin((child: Context) => { child.effect(() => ${cleanup}) })`, disposer: '.dispose' },
  scope: { make: (ctx: string) => `createScope(${ctx}, {})`, disposer: '.rawDispose' },
}

const WRAPPERS = {
  arrow: (disposer: string) => `() => ${disposer}()`,
  block: (disposer: string) => `() => { ${disposer}() }`,
  async: (disposer: string) => `async () => { await ${disposer}() }`,
  function: (disposer: string) => `function () { return ${disposer}() }`,
  void: (disposer: string) => `() => void ${disposer}()`,
  bind: (disposer: string) => `${disposer}.bind(null)`,
  busy: (disposer: string) => `() => { log(); return ${disposer}() }`,
}

/** The generator runs on `ctx`, or on `home.ctx` if it is scoped. */
const GENERATORS = {
  inline: (ctx: string, body: string) => `${ctx}.effect(function* () {\n${body}\n})`,
  bound: (ctx: string, body: string) => `${ctx}.effect(function* () {\n${body}\n}.bind(null), 'label')`,
  named: (ctx: string, body: string) => `function* steps() {\n${body}\n}\n${ctx}.effect(steps)`,
  async: (ctx: string, body: string) => `${ctx}.effect(async function* () {\n${body}\n})`,
  plugin: (_: string, body: string) => body,
}

const keysOf = <T extends object>(table: T) => Object.keys(table) as (keyof T & string)[]

interface Step {
  /** `plain` yields a function that no Fiber knows. */
  resource: keyof typeof RESOURCES | 'plain'
  form: keyof typeof WRAPPERS | 'exact' | 'named' | 'shared'
  owner: 'same' | 'other'
  declared: 'outside' | 'before' | 'after' | 'assigned later'
}

export interface Program {
  generator: keyof typeof GENERATORS
  scoped: boolean
  steps: Step[]
}

const resource = fc.constantFrom<Step['resource']>(...keysOf(RESOURCES), 'plain')
const constant = <T extends string>(...values: T[]) => fc.constantFrom(...values)

const exactStep = fc.record<Step>({ resource, form: constant('exact'), owner: constant('same'), declared: constant('outside', 'before') })
const foreignStep = exactStep.map((step): Step => ({ ...step, owner: 'other' }))
const wrappedStep = fc.record<Step>({
  resource,
  form: constant(...keysOf(WRAPPERS), 'named', 'shared'),
  owner: constant('same', 'same', 'other'),
  declared: constant('outside', 'before', 'before', 'after', 'assigned later'),
})
  // `.bind` reads the disposer at once, so it would throw before any fix did.
  .filter(({ form, declared }) => form !== 'bind' || declared === 'outside' || declared === 'before')

function programs(generators: Program['generator'][], step: fc.Arbitrary<Step>): fc.Arbitrary<Program> {
  return fc.record({ generator: constant(...generators), scoped: fc.boolean(), steps: fc.array(step, { minLength: 1, maxLength: 4 }) })
    .map(program => ({ ...program, scoped: program.scoped && program.generator !== 'plugin' }))
    // Plain functions side by side in a plugin body are how one asks for no order.
    .filter(({ steps }) => steps.some(({ resource }) => resource !== 'plain'))
}

export const soundPrograms = programs(['inline', 'bound', 'named'], exactStep)

/** Most steps are sound, so that one report cannot stand in for another fault's. */
export const anyPrograms = programs(keysOf(GENERATORS), fc.oneof(
  { arbitrary: exactStep, weight: 5 },
  { arbitrary: wrappedStep, weight: 3 },
  { arbitrary: foreignStep, weight: 1 },
))

export function sourceOf({ generator, scoped, steps }: Program): string {
  const [same, other] = scoped ? ['home.ctx', 'ctx'] : ['ctx', 'home.ctx']
  const outside = ['const home = createScope(ctx, {})']
  const body = steps.flatMap(({ resource, form, owner, declared }, index) => {
    const cleanup = `() => close('${index}')`
    if (resource === 'plain') return `yield ${cleanup}`
    const name = `${resource}${index}`
    const disposer = name + RESOURCES[resource].disposer
    const made = [
      `${declared === 'assigned later' ? '' : 'const '}${name} = ${RESOURCES[resource].make(owner === 'same' ? same : other, cleanup)}`,
      ...resource === 'scope' ? [`${name}.ctx.effect(() => ${cleanup})`] : [],
    ]
    const yielded = form === 'exact' ? [`yield ${disposer}`]
      : form === 'named' ? [`const stop${index} = () => ${disposer}()`, `yield stop${index}`]
      : form === 'shared' ? [`yield () => ${resource === 'scope' ? `${name}.dispose` : disposer}()`]
      : [`yield ${WRAPPERS[form](disposer)}`]
    if (declared === 'outside') outside.push(...made)
    return { 'outside': yielded, 'before': [...made, ...yielded], 'after': [...yielded, ...made], 'assigned later': [`let ${name}`, ...yielded, ...made] }[declared]
  })
  return [
    'import type { Context } from \'@deepseek-ai/cordis\'',
    'import { createScope } from \'@deepseek-ai/dsh-scope\'',
    'declare function close(step: string): Promise<void>',
    'declare function log(): void',
    `export function${generator === 'plugin' ? '*' : ''} apply(ctx: Context) {`,
    ...outside,
    GENERATORS[generator](same, body.join('\n')),
    '}',
  ].join('\n')
}

/** The last step first, each ending before the next begins. */
export function intendedOrder({ steps }: Program): string[] {
  return steps.flatMap((_, index) => [`close(${index})-`, `close(${index})+`]).reverse()
}
