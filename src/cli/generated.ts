import { join } from 'node:path'
import { cachedReader, statOf } from '../project/file-cache.js'
import { isRecord, manifestOf, type Manifest } from '../project/manifest.js'
import { routeFrom } from './paths.js'

const JAVASCRIPT = /\.[cm]?js$/i
const OUTPUT_DIRECTORY = /^(?:lib|dist|build|out|esm|cjs)\//
const LONG_LINE = 500

const LEADING_COMMENTS = /^(?:\s|#!.*|\/\/.*|\/\*[^]*?\*\/)*/
const NOTICE_SUBJECT = '(?:this (?:file|code) (?:is|was|has been)|code) '
const DO_NOT_EDIT = String.raw`(?:${NOTICE_SUBJECT})?(?:auto-?|automatically )?generated\b[^]{0,200}\bdo not (?:edit|modify)`
const GENERATED_NOTICE = new RegExp(String.raw`^[\s/*!]*(?:@generated\b|${DO_NOT_EDIT})`, 'im')
const SOURCE_MAP = /^\/\/[#@] sourceMappingURL=\S+$/
const BUNDLER_RUNTIME = /^(?:\/\*+\/)?\s*(?:function __webpack_require__\(|var __commonJS(?:Min)? = )/m
/** Rolldown and esbuild put the path of each module above its code. */
const MODULE_MARK = /^[ \t]*\/\/(#region)? (\S+\.[cm]?[jt]sx?)\r?$/gm

const readText = cachedReader(text => text)

/** Why a file is taken for a tool's output, if it is. A name such as `lib` or `dist` is never enough. */
export function whyGenerated(path: string, text: string): string | undefined {
  if (GENERATED_NOTICE.test(LEADING_COMMENTS.exec(text.slice(0, 2000))![0])) return 'marked as generated'
  if (!JAVASCRIPT.test(path)) return undefined
  if (/\.min\.[cm]?js$/.test(path) || isMinified(text)) return 'minified'
  const trimmed = text.trimEnd()
  if (SOURCE_MAP.test(trimmed.slice(trimmed.lastIndexOf('\n') + 1)) || BUNDLER_RUNTIME.test(text)) return 'build output'
  const manifest = manifestOf(path)
  return manifest && (bundlesOtherFiles(path, text, manifest) || isCompiledTwin(path, manifest)) ? 'build output' : undefined
}

/** Most of the text is on long lines of code. Long strings and tables of data do not count. */
function isMinified(text: string): boolean {
  const dense = text.split(/[\r\n]/).filter(line => {
    if (line.length < LONG_LINE) return false
    const code = line.replace(/\\./g, '').replace(/"[^"]*"|'[^']*'|`[^`]*`/g, '')
    return code.length >= LONG_LINE && (code.match(/[;=]/g)?.length ?? 0) > code.length / 100
  })
  return dense.reduce((length, line) => length + line.length, 0) > text.length / 2
}

function bundlesOtherFiles(path: string, text: string, { directory }: Manifest): boolean {
  const route = routeFrom(directory, path)
  return Array.from(text.matchAll(MODULE_MARK)).some(([, region, module = '']) => {
    // Elsewhere, a plain comment with a path is more likely a person's pointer.
    if (!region && !OUTPUT_DIRECTORY.test(route)) return false
    if (/(?:^|\/)node_modules\//.test(module)) return true
    return /^(?:\.\/)?src\//.test(module) && !route.startsWith('src/') && statOf(join(directory, module)) !== undefined
  })
}

/** `lib/a.js` beside `src/a.ts`, in a package that shows some sign of a build. */
function isCompiledTwin(path: string, { directory, json }: Manifest): boolean {
  const route = routeFrom(directory, path)
  if (!OUTPUT_DIRECTORY.test(route)) return false
  const stem = route.replace(JAVASCRIPT, '').replace(/^[^/]+\/(?:(?:esm|cjs|types|src)\/)?/, '')
  if (!['.ts', '.tsx', '.mts', '.cts'].some(extension => statOf(join(directory, 'src', stem + extension)))) return false
  return (isRecord(json.scripts) && 'build' in json.scripts)
    || statOf(path.replace(/\.([cm]?)js$/i, '.d.$1ts')) !== undefined
    || new RegExp(`"outDir"\\s*:\\s*"(?:\\./)?${route.split('/')[0]}\\b`).test(readText(join(directory, 'tsconfig.json')) ?? '')
}
