// What the proofs acquire. Each only records what is done with it, so that a proof of a leak leaks no real file, watcher or port.
import { EventEmitter } from 'node:events'
import type { Steps } from '../host.js'

/** The only file that is not there. */
const MISSING_FILE = 'missing.txt'

/** The parts of Node's modules that the proofs import. Every file is empty. */
export function nodeModules(steps: Steps): Record<string, unknown> {
  const files = descriptorTable(steps)
  return {
    'node:fs': {
      openSync: files.open,
      closeSync: files.close,
      writeSync: files.write,
      fstatSync: () => ({ size: 0 }),
      watch() {
        steps.mark('watch')
        return { close: () => steps.mark('close') }
      },
    },
    'node:fs/promises': {
      readFile: (_path: string, encoding?: string) => steps.hold('readFile').then(() => encoding ? '' : Buffer.alloc(0)),
      appendFile: (path: string) => steps.hold(`append ${path}`),
      stat: () => steps.hold('stat').then(() => ({ size: 0 })),
      async open(path: string) {
        await steps.hold(`opening ${path}`)
        const fd = files.open(path)
        return { close: () => Promise.resolve(files.close(fd)) }
      },
    },
    'node:http': { createServer: serverFactory(steps) },
    'node:net': {
      connect() {
        steps.mark('connect')
        const socket = new EventEmitter()
        return Object.assign(socket, {
          destroy() {
            steps.mark('destroy')
            queueMicrotask(() => socket.emit('close'))
          },
        })
      },
    },
  }
}

interface DescriptorTable {
  open: (path: string) => number
  close: (fd: number) => void
  write: (fd: number) => void
}

function descriptorTable(steps: Steps): DescriptorTable {
  const open = new Set<number>()
  let last = 0
  return {
    open(path) {
      if (path === MISSING_FILE) throw new Error(`ENOENT: ${path}`)
      open.add(++last)
      steps.mark('open')
      return last
    },
    close(fd) {
      if (open.delete(fd)) steps.mark('close')
    },
    // Node throws EBADF here. In detached work that is an unhandled rejection, which would end the process that runs the proof.
    write: fd => steps.mark(open.has(fd) ? 'write' : 'write after close'),
  }
}

function serverFactory(steps: Steps): () => object {
  const ports = new Set<number | undefined>()
  return () => {
    let held: number | undefined
    return {
      listen(port: number) {
        if (ports.has(port)) throw new Error(`port ${port} is in use`)
        ports.add(held = port)
        steps.mark('listen')
        return this
      },
      close() {
        if (ports.delete(held)) steps.mark('close')
      },
    }
  }
}

/** Like dsh's web server, it returns a disposer and ties it to no Fiber. */
export function routeTable(steps: Steps): object {
  const paths = new Set<string>()
  return {
    register({ path }: { path: string }) {
      if (paths.has(path)) throw new Error(`duplicate route "${path}"`)
      paths.add(path)
      steps.mark(`add ${path}`)
      return () => {
        paths.delete(path)
        steps.mark(`remove ${path}`)
      }
    },
  }
}

/** The globals of a page that outlives its plugins, as dsh's does. */
export function browserPage(steps: Steps): Record<string, unknown> {
  const parent = { append: () => steps.mark('append') }
  const document = { head: parent, body: parent, createElement: () => ({ remove: () => steps.mark('remove') }) }
  class MutationObserver {
    observe(): void {
      steps.mark('observe')
    }

    disconnect(): void {
      steps.mark('disconnect')
    }
  }
  return { globalThis: { document, MutationObserver } }
}
