// Tells whose code a stack frame is, and where a function was written.
import { Session, type Debugger, type Runtime } from 'node:inspector'
import { findSourceMap, SourceMap, type SourceMapPayload, type SourceMapping } from 'node:module'
import { isAbsolute, relative } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { isInside } from '../../project/paths.js'
import { ownFile } from '../own-files.js'
import type { Location } from '../report.js'

export interface Frame extends Location {
  /** `engine` is a built-in such as `new Promise`. `host` is Cordis, the loader and this package. */
  owner: 'author' | 'library' | 'host' | 'node' | 'engine'
  name: string
}

export const STACK_DEPTH = 60

const FRAME = /^\s+at (?:async )?(?:(.*?) \()?((?:file:\/\/|node:|\/|[A-Za-z]:[\\/]).*?):(\d+):(\d+)\)?$/
const HOST_PACKAGE = /[\\/]node_modules[\\/](?:@deepseek-ai[\\/]cordis|cordis|cordis-(?:ds-|rc\.)[\d.]+|@cordisjs[\\/]core|tsx)[\\/]/
const DEPENDENCY = /(?:^|[\\/])node_modules[\\/]/
const OWN_FOLDERS = [ownFile('dist'), ownFile('src')]

/** The stack is formatted, and its source maps applied, only when it is read. */
export function captureStack(): Error {
  const limit = Error.stackTraceLimit
  Error.stackTraceLimit = STACK_DEPTH
  const stack = new Error()
  Error.stackTraceLimit = limit
  return stack
}

export class Sources {
  readonly #frames = new WeakMap<object, Frame[]>()

  /** `root` is the author's package, even inside a node_modules. `hostFiles` are not the author's, even inside it. */
  constructor(private readonly root: string, private readonly hostFiles: readonly string[]) {}

  /** The frames of anything that was thrown, innermost first. */
  framesOf(error: unknown): Frame[] {
    if (typeof error !== 'object' || error === null) return []
    let frames = this.#frames.get(error)
    if (!frames) {
      const lines = 'stack' in error && typeof error.stack === 'string' ? error.stack.split('\n') : []
      const all = lines.filter(line => /^\s+at /.test(line)).map(line => this.#parse(line))
      // The test that asked for the check is not what went wrong.
      const end = all.findIndex(({ owner, name }) => owner === 'host' && name.endsWith('checkReload'))
      this.#frames.set(error, frames = end < 0 ? all : all.slice(0, end))
    }
    return frames
  }

  /** Where the author wrote a function. */
  locate(fn: unknown): Location | undefined {
    const location = typeof fn === 'function' ? definitionOf(fn) : undefined
    return location && this.#ownerOf(location.file) === 'author' ? location : undefined
  }

  #parse(text: string): Frame {
    const [, name = '', source, line, column] = FRAME.exec(text) ?? []
    if (!source) return { owner: 'engine', name: text, file: '', line: 0, column: 0 }
    const file = pathOf(source)
    return { owner: this.#ownerOf(file), name, file, line: Number(line), column: Number(column) }
  }

  #ownerOf(file: string): Frame['owner'] {
    if (!isAbsolute(file)) return 'node'
    if (OWN_FOLDERS.some(folder => isInside(folder, file)) || HOST_PACKAGE.test(file)) return 'host'
    const route = isInside(this.root, file) ? relative(this.root, file) : file
    return DEPENDENCY.test(route) || this.hostFiles.includes(file) ? 'library' : 'author'
  }
}

function pathOf(source: string): string {
  return source.startsWith('file://') ? fileURLToPath(source) : source
}

const SUBJECT = 'cordis-lint.subject'

/** Only the inspector knows this. A session in the same thread opens no port, and answers at once. */
function definitionOf(fn: unknown): Location | undefined {
  const session = new Session()
  const ask = <Answer>(method: string, params: object): Answer | undefined => {
    let answer: unknown
    session.post(method, params, (_error, result) => answer = result)
    return answer as Answer | undefined
  }
  const scripts = new Map<string, Debugger.ScriptParsedEventDataType>()
  session.on('Debugger.scriptParsed', ({ params }) => scripts.set(params.scriptId, params))
  session.connect()
  Reflect.set(globalThis, Symbol.for(SUBJECT), fn)
  try {
    const subject = ask<Runtime.EvaluateReturnType>('Runtime.evaluate', { expression: `globalThis[Symbol.for('${SUBJECT}')]` })
    const properties = ask<Runtime.GetPropertiesReturnType>('Runtime.getProperties', { objectId: subject?.result.objectId })
    const found = properties?.internalProperties?.find(({ name }) => name === '[[FunctionLocation]]')
    const position = found?.value?.value as Debugger.Location | undefined
    ask('Debugger.enable', {})
    const script = position && scripts.get(position.scriptId)
    return script && originalOf(script, position)
  } finally {
    Reflect.deleteProperty(globalThis, Symbol.for(SUBJECT))
    session.disconnect()
  }
}

function originalOf(script: Debugger.ScriptParsedEventDataType, { lineNumber, columnNumber = 0 }: Debugger.Location): Location {
  const file = pathOf(script.url)
  // Node knows no map of a script that a test runner evaluated.
  const inline = /^data:.*;base64,(.*)/.exec(script.sourceMapURL ?? '')?.[1]
  const map = findSourceMap(script.url)
    ?? (inline ? new SourceMap(JSON.parse(Buffer.from(inline, 'base64').toString()) as SourceMapPayload) : undefined)
  const entry: Partial<SourceMapping> | undefined = map?.findEntry(lineNumber, columnNumber)
  if (!entry?.originalSource) return { file, line: lineNumber + 1, column: columnNumber + 1 }
  const { originalSource, originalLine = 0, originalColumn = 0 } = entry
  const source = isAbsolute(originalSource) ? originalSource : pathOf(new URL(originalSource, pathToFileURL(file)).href)
  return { file: source, line: originalLine + 1, column: originalColumn + 1 }
}
