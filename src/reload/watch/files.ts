// async_hooks does not tell who opened a file, so the functions that open one are wrapped.
import fs from 'node:fs'
import type { FileHandle } from 'node:fs/promises'
import type { Held, Ledger } from './ledger.js'
import type { Origin } from './origins.js'

/** A stream that is told to end writes what it has first, in milliseconds. */
const FLUSHING = 500

export function watchFiles(ledger: Ledger): void {
  const { origins } = ledger
  const { closeSync } = fs
  const byDescriptor = new Map<unknown, Held>()
  const originHere = (): Origin | undefined => origins.scope?.owner === 'plugin' ? origins.here(origins.scope) : undefined

  const forget = (fd: unknown): void => {
    ledger.held.delete(byDescriptor.get(fd)!)
    byDescriptor.delete(fd)
  }
  const enter = (fd: number, origin: Origin | undefined, handle?: FileHandle): void => {
    forget(fd)
    if (!origin) return
    const file = identityOf(fd)
    const held: Held = {
      kind: 'handle',
      origin,
      rule: 'no-unowned-resource',
      grace: FLUSHING,
      describe: () => 'this file is still open',
      advice: 'Close it in the cleanup of a `ctx.effect`.',
      maker: () => ledger.requesterOf(origin),
      // A socket or a stream may have taken the descriptor over, and closed it in its own way.
      isAlive: () => handle ? handle.fd >= 0 : identityOf(fd) === file,
      release: () => handle ? void handle.close().catch(() => {}) : closeSync(fd),
    }
    byDescriptor.set(fd, held)
    ledger.held.add(held)
  }

  ledger.wrap(fs, 'openSync', (proceed, args) => {
    const fd = proceed(args) as number
    enter(fd, originHere())
    return fd
  })
  ledger.wrap(fs, 'open', (proceed, args) => {
    const origin = originHere()
    const callback = args.at(-1)
    if (!origin || typeof callback !== 'function') return proceed(args)
    return proceed([...args.slice(0, -1), (error: unknown, fd: number): unknown => {
      if (!error) enter(fd, origin)
      return Reflect.apply(callback, undefined, error ? [error] : [error, fd])
    }])
  })
  ledger.wrap(fs.promises, 'open', (proceed, args) => {
    const origin = originHere()
    const opening = proceed(args) as Promise<FileHandle>
    return !origin ? opening : opening.then(handle => {
      enter(handle.fd, origin, handle)
      return handle
    })
  })
  for (const method of ['close', 'closeSync']) {
    ledger.wrap(fs, method, (proceed, args) => {
      forget(args[0])
      return proceed(args)
    })
  }
}

function identityOf(fd: number): string | undefined {
  try {
    const { dev, ino } = fs.fstatSync(fd)
    return `${dev} ${ino}`
  } catch {
    return undefined
  }
}
