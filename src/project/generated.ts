import { join } from 'node:path'
import { readText, statOf } from './file-cache.js'
import { briefly } from './folders.js'
import { scopeAround } from './ignores.js'
import { isRecord, manifestOf, type Manifest } from './manifest.js'
import { routeFrom } from './paths.js'
import { walk } from './walk.js'

const JAVASCRIPT = /\.[cm]?js$/i
const OUTPUT_DIRECTORY = /^(?:lib|dist|build|out|output|esm|cjs)\//
const VENDOR_DIRECTORY = /(?:^|\/)(?:vendors?|vendored|third[-_]?party)\//
const HEAD_LENGTH = 2000
const LONG_LINE = 500

const LEADING_COMMENTS = /^(?:\s+|#!.*|(['"])use strict\1;?|\/\/.*|\/\*[^]*?(?:\*\/|$))*/
const NOTICE_SUBJECT = String.raw`(?:this (?:is an? |(?:file|code|module|bundle) (?:is|was|has been) )|code |file )?`
/** At the start of a sentence, so that the comment of a generator about its output does not count. */
const SAYS_GENERATED = [
  new RegExp(String.raw`(?:^|[.:!—–-] )${NOTICE_SUBJECT}(?:auto-?|automatically |machine-)?(?:generated|built (?:by|from))\b`, 'im'),
  /(?:^|[，。：！、])(?:[本此该該這这]个?(?:文件|檔案|代码)|このファイルは|由|自[动動]).{0,80}?(?:生成|產生|产物)/m,
]
const SAYS_DO_NOT_EDIT = /\b(?:do not|don't|never) (?:hand-|manually )?(?:edit|modify)|(?:勿|不要|禁止).{0,4}(?:改|编辑|編輯)|編集しない/i

const SOURCE_MAP = /^\/\/[#@] sourceMappingURL=\S+$/
const BUNDLER_RUNTIME = /^(?:\/\*+\/)?[ \t]*(?:function __webpack_require__\(|var __commonJS(?:Min)? = )/m
/** What compilers put at the top of their output. */
const COMPILER_HELPERS = /^(?:var __(?:defProp|create) = Object\.|var __\w+ = \(this && this\.__|Object\.defineProperty\(exports, "__esModule")/m
/** Rolldown and esbuild put the path of each module above its code. */
const MODULE_MARK = /^[ \t]*\/\/(#region)? (\S+\.[cm]?[jt]sx?)\r?$/gm
const HASHED_NAME = /[.-](?=[\w-]{0,7}[A-Z\d])(?![A-Z]?[a-z-]+\d*\.)[\w-]{8}\.[cm]?js$/
const LICENCE_BANNER = /\/\*!|@license\b|@preserve\b|\(c\) |©|\bcopyright\b/i
const UNIVERSAL_MODULE = /\bdefine\.amd\b/
const BUILD_SCRIPT = /^(?:build|bundle|compile|sync|prepare|prepack)\b/
const SOURCE_EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs']

/** Why a file is taken for a tool's output or another project's code, if it is. A name such as `lib` or `dist` is never enough. */
export function whyGenerated(path: string, text: string): string | undefined {
  const head = text.slice(0, HEAD_LENGTH)
  const banner = LEADING_COMMENTS.exec(head)![0]
  if (isNotice(banner)) return 'marked as generated'
  if (!JAVASCRIPT.test(path)) return undefined
  if (/\.min\.[cm]?js$/.test(path) || isMinified(text)) return 'minified'
  const trimmed = text.trimEnd()
  if (SOURCE_MAP.test(trimmed.slice(trimmed.lastIndexOf('\n') + 1)) || BUNDLER_RUNTIME.test(text)) return 'build output'
  const manifest = manifestOf(path)
  if (!manifest) return undefined
  const route = routeFrom(manifest.directory, path)
  if (LICENCE_BANNER.test(banner) && (VENDOR_DIRECTORY.test(route) || UNIVERSAL_MODULE.test(head))) return 'vendored'
  return bundlesOtherFiles(route, text, manifest) || isBuiltFromSource(route, text, manifest) ? 'build output' : undefined
}

function isNotice(banner: string): boolean {
  const words = banner.replace(/^[^\p{L}@\n]+/gmu, '')
  return /^@generated\b/m.test(words) || (SAYS_DO_NOT_EDIT.test(words) && SAYS_GENERATED.some(pattern => pattern.test(words)))
}

/** Most of the text is on long lines of code. Strings, templates and tables of data do not count. */
function isMinified(text: string): boolean {
  const lengthOfLongLines = (source: string, counts: (line: string) => boolean): number =>
    source.split(/[\r\n]/).reduce((sum, line) => line.length >= LONG_LINE && counts(line) ? sum + line.length : sum, 0)
  if (lengthOfLongLines(text, () => true) <= text.length / 2) return false
  const code = text.replace(/\\[^]/g, '').replace(/"[^"\n]*"|'[^'\n]*'|`[^`]*`|^[ \t]*(?:\/\/|\/?\*).{0,300}$|\/\/ .*/gm, '')
  return lengthOfLongLines(code, line => line.split(/[;=]/).length > line.length / 100) > code.length / 2
}

function bundlesOtherFiles(route: string, text: string, { directory }: Manifest): boolean {
  const folder = `${route.split('/')[0]}/`
  return Array.from(text.matchAll(MODULE_MARK)).some(([, region, marked = '']) => {
    // Elsewhere, a plain comment with a path is more likely a person's pointer.
    if (!region && !OUTPUT_DIRECTORY.test(route)) return false
    const module = marked.replace(/^\.\//, '')
    if (/(?:^|\/)node_modules\/|^\\0/.test(module)) return true
    const isCompiled = !JAVASCRIPT.test(module)
    const isElsewhere = module !== route && !module.startsWith(folder) && (region !== undefined || isCompiled || module.startsWith('src/'))
    return (isElsewhere || (region !== undefined && isCompiled)) && statOf(join(directory, module)) !== undefined
  })
}

/** A file of an output directory that is made from a source which the package still has, such as `lib/a.js` from `src/a.ts`. */
function isBuiltFromSource(route: string, text: string, { directory, json }: Manifest): boolean {
  const tsconfig = readText(join(directory, 'tsconfig.json')) ?? ''
  const [outDir, rootDir] = ['outDir', 'rootDir'].map(key => new RegExp(`"${key}"\\s*:\\s*"(?:\\./)?([^"/]+)`).exec(tsconfig)?.[1])
  const folder = route.split('/')[0]!
  if (folder === 'src' || /[^\w-]/.test(folder) || (folder !== outDir && !OUTPUT_DIRECTORY.test(route))) return false
  const scripts = Object.entries(isRecord(json.scripts) ? json.scripts : {})
  const copiesSource = new RegExp(String.raw`\bsrc\b.* (?:\./)?${folder}\b`)
  const isBuilt = folder === outDir
    || scripts.some(([name, command]) => BUILD_SCRIPT.test(name) || copiesSource.test(String(command)))
    || statOf(join(directory, route.replace(/\.([cm]?)js$/i, '.d.$1ts'))) !== undefined
  if (isBuilt && HASHED_NAME.test(route)) return true

  const stem = route.replace(JAVASCRIPT, '').replace(/^[^/]+\/(?:(?:esm|cjs|types|src)\/)?/, '')
  const sourceRoots = new Set(['src', rootDir ?? 'src'].filter(root => root !== folder))
  const stems = [...sourceRoots].flatMap(root => [join(directory, root, stem), join(directory, root, stem, 'index')])
  const twin = stems.flatMap(name => SOURCE_EXTENSIONS.map(extension => name + extension)).find(statOf)
  if (!twin) return false
  return isBuilt || COMPILER_HELPERS.test(text.slice(0, HEAD_LENGTH)) || readText(twin) === text.replace(/^\uFEFF/, '')
    || isMostlyCopied(join(directory, folder))
}

/** A copy stays one when its source is edited, as by `--fix`: the files beside it still show what the folder is. */
const isMostlyCopied = briefly(output => {
  const pairs = walk({ roots: [{ path: output, scope: scopeAround(output) }] })
    .map(path => [path, join(output, '../src', routeFrom(output, path))].map(readText))
    .filter(([, source]) => source !== undefined)
  return pairs.filter(([copy, source]) => copy === source).length > pairs.length / 2
})
