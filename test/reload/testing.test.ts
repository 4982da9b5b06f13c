import { execFile } from 'node:child_process'
import { EventEmitter } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import WebServer from '@deepseek-ai/dsh-host-webserver'
import { describe, expect, it, vi } from 'vitest'
import { checkReload, ReloadError, type ReloadOptions } from '../../src/testing/index.js'
import type { Untyped } from '../cordis/dsh.js'
import { project } from '../runtime-shim/projects.js'
import { INSTALLED } from '../runtime-shim/runtimes.js'

const SOURCE = fs.readFileSync(import.meta.filename, 'utf8').split('\n')

/** The comment at the end of each line of this file that has a finding. */
async function markersOf(plugin: unknown, options?: ReloadOptions): Promise<(string | undefined)[]> {
  const error = await checkReload(plugin, options).then(() => undefined, (reason: unknown) => reason)
  expect(error).toBeInstanceOf(ReloadError)
  return (error as ReloadError).findings.map(({ location }) => location?.file === import.meta.filename
    ? SOURCE[location.line - 1]!.split('// ')[1]
    : location?.file)
}

describe.each(INSTALLED)('on $release.version', ({ runtime }) => {
  it('passes a tidy plugin, and withdraws its service', async () => {
    const report = await checkReload({
      inject: ['webServer', 'tools'],
      apply(ctx: Untyped) {
        ctx.tools.register({ name: 'echo' })
        ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/ping' }))
        ctx.plugin((child: Untyped) => {
          const timer = setInterval(() => {}, 5000)
          child.effect(() => async () => { await sleep(1); clearInterval(timer) })
        })
      },
    }, { runtime })
    expect(report).toMatchObject({ findings: [], loads: 3, standIns: ['webServer', 'tools'], withdrawn: ['webServer', 'tools'] })
  })

  it('finds a timer, an outer context and a cleanup that throws', async () => {
    const markers = await markersOf((ctx: Untyped) => {
      setInterval(() => {}, 5000) // timer
      ctx.inject(['database'], () => {
        ctx.on('tick', () => {}) // outer
      })
      ctx.effect(() => () => { throw new Error('not open') }) // cleanup
    }, { runtime })
    expect(markers).toEqual(['cleanup', 'timer', 'outer'])
  })

  it('names the cleanup that does not end', async () => {
    const markers = await markersOf((ctx: Untyped) => {
      ctx.effect(() => () => new Promise(() => {})) // hang
    }, { runtime, timeout: 400 })
    expect(markers).toEqual(['hang'])
  })
})

describe('checkReload', () => {
  it('rejects with a list that says where, what, and which page', async () => {
    const error = await checkReload(() => { process.on('SIGHUP', () => {}) }).catch((reason: Error) => reason)
    expect((error as Error).message).toMatch(
      /- test\/reload\/testing\.test\.ts:\d+:\d+\n {2}After unload, this "SIGHUP" listener .*\n {2}See docs\/rules\/no-unowned-resource\.md\n/,
    )
  })

  it('passes the config, and triggers handlers through exercise', async () => {
    const plugin = (ctx: Untyped, { every }: Untyped) => {
      ctx.on('job/start', () => {
        setInterval(() => {}, every.ms) // in a handler
      })
    }
    const config = { every: { ms: 5000 } }
    expect((await checkReload(plugin, { config })).notRun).toEqual(['on("job/start")'])
    expect(await markersOf(plugin, { config, exercise: ctx => ctx.emit('job/start') })).toEqual(['in a handler'])
  })

  it('sees what a handler leaks when a real service calls it', async () => {
    const plugin = {
      inject: ['webServer'],
      apply(ctx: Untyped) {
        const handler = (_: unknown, response: Untyped) => {
          setInterval(() => {}, 5000) // in a route
          response.end()
        }
        ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/start', handler }))
      },
    }
    const exercise = (ctx: Untyped) => fetch(`http://127.0.0.1:${ctx.webServer.port}/start`)
    expect(await markersOf(plugin, { plugins: [[WebServer, { host: '127.0.0.1', port: 0 }]], exercise })).toEqual(['in a route'])
  })

  it('takes real services, and leaves what they own to them', async () => {
    const bus = new EventEmitter()
    const clock = (ctx: Untyped) => {
      const timer = setInterval(() => {}, 5000)
      ctx.effect(() => () => clearInterval(timer))
      ctx.provide('clock', {})
    }
    const apply = (ctx: Untyped) => {
      ctx.bus.on('change', () => {}) // on a service
    }
    expect(await markersOf({ inject: ['bus', 'clock'], apply }, { services: { bus }, plugins: [clock] })).toEqual(['on a service'])
    expect(bus.listenerCount('change')).toBe(0)
  })

  it('reads the package\'s settings and patch file', async () => {
    const directory = project({
      'package.json': { 'name': 'dsh-plugin-a', 'cordis-lint': { settings: { services: { routes: { untied: ['add'] } } } } },
      'cordis.patch.yml': '- insert: [{ name: dsh-plugin-a, inject: [routes] }]',
    })
    const markers = await markersOf((ctx: Untyped) => {
      ctx.routes.add('/a') // untied
    }, { directory })
    expect(markers).toEqual(['untied'])
  })

  it('keeps late errors from the test runner', async () => {
    const markers = await markersOf((ctx: Untyped) => {
      void sleep(300).then(() => { // timer
        ctx.on('tick', () => {}) // late
      })
    })
    expect(markers).toEqual(['timer', 'late'])
  })

  it('rejects with what exercise throws, and unloads the plugin first', async () => {
    const cleanUp = vi.fn()
    const check = checkReload((ctx: Untyped) => { ctx.effect(() => cleanUp) }, { exercise() { throw new Error('expected 1') } })
    await expect(check).rejects.toThrow(/^expected 1$/)
    expect(cleanUp).toHaveBeenCalledOnce()
  })

  it('rejects where it has no verdict', async () => {
    await expect(checkReload({ inject: ['@scope/package'], apply() {} })).rejects.toThrow('stayed pending')
    await expect(checkReload({ answer: 42 })).rejects.toThrow('is not a plugin')
    await expect(checkReload(() => {}, { service: {} } as ReloadOptions)).rejects.toThrow('no option "service"')
    vi.useFakeTimers()
    await expect(checkReload(() => {}).finally(() => vi.useRealTimers())).rejects.toThrow('needs real timers')
  })

  it('keeps checks that run side by side apart, and leaves the process as it was', async () => {
    const state = () => [process.emit, process.exit, EventEmitter.prototype.on, fs.openSync, Error.stackTraceLimit, process.listeners('SIGHUP')]
    const before = state()
    const slow = async (ctx: Untyped) => {
      const timer = setInterval(() => {}, 5000)
      await sleep(20)
      ctx.effect(() => () => clearInterval(timer))
    }
    const leaky = () => {
      process.on('SIGHUP', () => {}) // leak
    }
    const [markers, { findings }] = await Promise.all([markersOf(leaky), checkReload(slow)])
    expect([markers, findings]).toEqual([['leak'], []])
    expect(state()).toEqual(before)
  })

  it('works under node:test, whose process then ends although the plugin leaked', async () => {
    const directory = project({
      'plugin.mjs': `import { spawn } from 'node:child_process'
        import { watch, watchFile } from 'node:fs'
        import { createServer } from 'node:http'
        export function apply() {
          createServer().listen(0, '127.0.0.1')
          watch('.', () => {})
          watchFile('plugin.mjs', () => {})
          spawn('sleep', ['300'])
          setInterval(() => { throw new Error('late') }, 200)
        }`,
      'plugin.test.mjs': `import { test } from 'node:test'
        import { checkReload } from 'eslint-plugin-cordis/testing'
        test('leaky', async () => checkReload(await import('./plugin.mjs')))
        test('tidy', () => checkReload(() => {}))`,
    }, { 'node_modules/eslint-plugin-cordis': 'eslint/../..' })
    const run = promisify(execFile)(process.execPath, ['--test-reporter=tap', join(directory, 'plugin.test.mjs')], { cwd: directory, timeout: 60_000 })
    const { code, stdout } = await run.catch(error => error)
    expect(code).toBe(1)
    expect(stdout).toMatch(/^not ok 1 - leaky$[^]*plugin\.mjs:5:\d+\s+After unload, this server is still listening[^]*^ok 2 - tidy$/m)
    expect(stdout).toContain('# fail 1\n')
  })
})
