// More spellings of a scenario's wrong code, each of which takes its remedy down another path. They are too many for the pages.
import { proofs, type Scenario } from '../../src/runtime-shim/index.js'

const apply = (body: string): string => `export function apply(ctx: Context) {\n${body}\n}`
const waiting = (body: string): string => apply(body).replace('function', 'async function')
const generator = (body: string): string => apply(`ctx.effect(function* () {\n${body}\n})`)
const reload = (body: string): string => `export async function reload(ctx: Context) {\n${body}\n}`
const scoped = (body: string): string => generator(`const scope = createScope(ctx, {})\nscope.ctx.effect(() => closeStore)\n${body}\nyield flush`)
const ROUTE = 'register({ kind: \'exact\', path: \'/status\', handler() {} })'
const INJECT = 'export const inject = [\'webServer\']\n'

/** By rule, then by the title of the scenario whose prelude, drive and checks they share. */
const VARIANTS: Record<string, Record<string, Record<string, string>>> = {
  'no-wrapped-raw-dispose': {
    'A wrapped scope': {
      'a named wrapper': scoped('const stop = async () => { await scope.dispose() }\nyield stop'),
      'a comment inside': scoped('yield () => {\n// The store goes last.\nreturn scope.rawDispose()\n}'),
      'the call comes first': scoped('yield async () => {\nawait scope.rawDispose()\nawait Promise.resolve()\n}'),
    },
  },
  'await-delete': {
    'Reloading a plugin': {
      'through a variable': reload('const deleted = ctx.registry.delete(store)\nawait deleted\nctx.plugin(store)'),
      'in Promise.all': reload('await Promise.all([store].map(plugin => ctx.registry.delete(plugin)))\nctx.plugin(store)'),
    },
  },
  'prepend-internal-update': {
    'Applying new settings without a restart': {
      'the shorthand': apply('ctx.on(\'internal/update\', config => { setLevel(config.level) }, true)'),
      'once': apply('ctx.once(\'internal/update\', config => setLevel(config.level), true)'),
      'a named listener': apply('const update = (config: { level: string }) => setLevel(config.level)\nctx.on(\'internal/update\', update, true)'),
      'in an effect': apply('ctx.effect(() => ctx.on(\'internal/update\', config => setLevel(config.level), true))'),
      'in a class': 'export default class Log {\nset = setLevel\nconstructor(readonly ctx: Context) {\nthis.ctx.on(\'internal/update\', config => this.set(config.level), true)\n}\n}',
    },
  },
  'no-finally-cleanup': {
    'Cleanup in `finally`': {
      'with a catch': generator('lock()\ntry {\nyield flush\n} catch (error) {\nthrow error\n} finally {\nunlock()\n}'),
      'with a declaration': generator('lock()\ntry {\nconst save = flush\nyield save\n} finally {\nunlock()\n}'),
    },
    'Cleanup by `using`': {
      'await using': apply('ctx.effect(async function* () {\nawait using lock = { [Symbol.dispose]: unlock }\nyield flush\n})'),
    },
  },
  'no-discarded-disposer': {
    'A dsh route': {
      'in a generator': generator(`ctx.webServer.${ROUTE}`),
      'destructured': apply(`const { webServer } = ctx\nwebServer.${ROUTE}`),
      'through a helper': `function serve(host: Context) {\nreturn host.webServer.${ROUTE}\n}\n${apply('serve(ctx)')}`,
    },
  },
  'no-ignored-plugin-return': {
    'A returned disposer': {
      'an early return': apply('const timer = setInterval(poll, 1000)\nif (timer) return () => clearInterval(timer)\npoll()'),
    },
  },
  'valid-effect-result': {
    'An arrow function that returns a Fiber': {
      'a return statement': apply('ctx.inject([\'settings\'], inner => {\nreturn inner.plugin(panel)\n})'),
      'an early return': apply('ctx.inject([\'settings\'], inner => {\nif (inner) return inner.plugin(panel)\nclosePanel()\n})'),
    },
  },
  'no-cleanup-at-setup': {
    'The cleanup is the body': {
      'a block': apply('const timer = setInterval(poll, 1000)\nctx.effect(() => { clearInterval(timer) })'),
      'a returned call': apply('ctx.effect(() => {\nconst timer = setInterval(poll, 1000)\nreturn clearInterval(timer)\n})'),
    },
  },
  'require-inject': {
    'A required service': {
      'an empty list': `export const inject = []\n${apply('serve(ctx.webServer)')}`,
      'in ctx.inject': apply('ctx.inject([], inner => { serve(inner.webServer) })'),
    },
  },
  'valid-inject': {
    'A default export': {
      'of apply again': `${INJECT}${apply('serve(ctx.webServer)')}\nexport default apply`,
      'of a class': `${INJECT}export default class Status {\nconstructor(ctx: Context) { serve(ctx.webServer) }\n}`,
      'of an object': `${INJECT}export default { apply(ctx: Context) { serve(ctx.webServer) } }`,
    },
  },
  'no-unowned-resource': {
    'An interval': {
      'a kept handle': apply('const timer = setInterval(poll, 1000)\ntimer.unref()'),
      'a dropped remover': `function start() {\nconst timer = setInterval(poll, 1000)\nreturn () => clearInterval(timer)\n}\n${apply('start()')}`,
      'an uncalled stop': `class Poller {\ntimer = setInterval(poll, 1000)\nstop() { clearInterval(this.timer) }\n}\n${apply('const poller = new Poller()')}`,
    },
    'A `process` listener': { 'written inline': apply('process.on(\'SIGHUP\', () => reopenLog())') },
    'A server': {
      'a chain': apply('createServer(respond).listen(8080)'),
      'an awaited start': waiting('const server = createServer(respond)\nawait server.listen(8080)'),
    },
  },
  'no-outer-context': {
    'A listener in `ctx.inject`': { 'no parameter': apply('ctx.inject([\'database\'], () => {\nctx.on(\'job/done\', record)\n})') },
  },
  'no-emit-before-disposer': {
    'Announcing a registration': {
      'a returned effect': `function add(ctx: Context) {\nreturn ctx.effect(() => {\nthemes.add('dark')\nctx.emit('themes/change')\nreturn () => themes.delete('dark')\n})\n}\n${apply('add(ctx)')}`,
    },
  },
  'no-late-acquisition': {
    'After an `await`': {
      'a handle that is used again': waiting('await readFile(\'period.txt\')\nconst timer = setInterval(announce, 1000)\nctx.effect(() => () => clearInterval(timer))\ntimer.unref()'),
    },
    'A resource in detached code': {
      'in a class without a context': `class Announcer {\ntimer?: NodeJS.Timeout\nasync start() {\nconst period = await readFile('period.txt', 'utf8')\nthis.timer = setInterval(announce, Number(period))\n}\nstop() {\nclearInterval(this.timer)\n}\n}\n${apply('const announcer = new Announcer()\nctx.effect(() => () => announcer.stop())\nvoid announcer.start()')}`,
      'a rest that only starts timers': apply('const timers: NodeJS.Timeout[] = []\nctx.effect(() => () => timers.forEach(timer => clearInterval(timer)))\nasync function start() {\nawait readFile(\'period.txt\')\ntimers.push(setInterval(announce, 1000))\n}\nvoid start()'),
    },
    'A handle that comes with the wait': {
      'a handle in a variable': waiting('let log = await open(\'log.txt\', \'a\')\nctx.effect(() => () => log.close())'),
      'a cleanup that does more': waiting('const log = await open(\'log.txt\', \'a\')\nctx.effect(() => async () => {\nawait Promise.resolve()\nawait log.close()\n})'),
    },
  },
  'no-floating-cleanup': {
    'A dropped promise': {
      'an expression body': apply('ctx.effect(() => () => void flush())'),
      'an async disposer': apply('ctx.effect(() => async () => { flush().catch(() => {}) })'),
    },
  },
}

export function variantsOf(rule: string): Scenario[] {
  return Object.entries(VARIANTS[rule] ?? {}).flatMap(([title, variants]) => {
    const scenario = proofs[rule]!.find(other => other.title === title)
    if (!scenario) throw new Error(`${rule} has no scenario "${title}".`)
    return Object.entries(variants).map(([name, wrong]) => ({ ...scenario, title: `${title}: ${name}`, wrong }))
  })
}
