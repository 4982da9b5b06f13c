import { dirname, resolve } from 'node:path'
import type { CompilerHost, CompilerOptions, CreateSourceFileOptions, ResolvedModuleFull, SourceFile } from 'typescript'
import { memoize } from '../../project/memoize.js'
import { DECLARATION_FILE } from '../../project/walk.js'
import type { Tsconfigs } from '../files/tsconfig.js'
import { readWithinLimit, ts } from '../typescript.js'

/** Characters of source kept parsed between projects. A parsed and bound file takes about twenty times its length. */
const CACHE_LIMIT = 24_000_000

/** Compiler hosts that share what they read, since the projects of a monorepo import much the same files. */
export interface Hosts {
  hostFor: (options: CompilerOptions) => CompilerHost
  /** From now on, programs see this text in the file. */
  setText: (path: string, text: string) => void
  /** Drops the files that were used least recently, down to `limit` characters. */
  trim: (limit?: number) => void
}

export function createHosts(tsconfigs: Tsconfigs, onTooLarge: (path: string, limit: number) => void): Hosts {
  const readForTypes = (path: string): string | undefined => readWithinLimit(path, onTooLarge)
  const registry = ts.createDocumentRegistry()
  const parsed = new Map<string, SourceFile>()
  const edited = new Map<string, string>()
  const disk = {
    fileExists: memoize((path: string) => ts.sys.fileExists(path)),
    directoryExists: memoize((path: string) => ts.sys.directoryExists(path)),
    realpath: memoize((path: string) => ts.sys.realpath?.(path) ?? path),
  }

  // A file's imports resolve by the options of its own project, and so alike in every program that refers to that project.
  const resolutionsUnder = memoize<CompilerOptions, Map<string, ResolvedModuleFull | undefined>>(() => new Map())

  function sourceFile(name: string, format: CreateSourceFileOptions, settings: string): SourceFile | undefined {
    // Declarations read the same under any JSX or module setting, and TypeScript's own are half of all that is parsed.
    const key = `${DECLARATION_FILE.test(name) ? format.languageVersion : settings}|${format.impliedNodeFormat}|${name}`
    const edit = edited.get(resolve(name))
    let file = parsed.get(key)
    if (!file || (edit !== undefined && edit !== file.text)) {
      const text = edit ?? readForTypes(name)
      if (text === undefined) return undefined
      file = ts.createSourceFile(name, text, format)
    }
    parsed.delete(key)
    parsed.set(key, file)
    return file
  }

  return {
    hostFor(options) {
      const settings = registry.getKeyForCompilationSettings(options)
      const cache = ts.createModuleResolutionCache(process.cwd(), name => name, options)
      const host: CompilerHost & { useSourceOfProjectReferenceRedirect: () => boolean } = {
        ...ts.createCompilerHost(options),
        ...disk,
        readFile: readForTypes,
        jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo,
        getSourceFile: (name, format) => sourceFile(name, typeof format === 'object' ? format : { languageVersion: format }, settings),
        getModuleResolutionCache: () => cache,
        resolveModuleNameLiterals: (literals, importer, reference, _, file) => literals.map(literal => {
          const own = reference?.commandLine.options ?? options
          const mode = ts.getModeForUsageLocation(file, literal, own)
          const known = resolutionsUnder(own)
          const key = `${mode}|${literal.text}|${dirname(importer)}`
          if (known.has(key)) return { resolvedModule: known.get(key) }
          const resolution = ts.resolveModuleName(literal.text, importer, options, host, cache, reference, mode)
          known.set(key, resolution.resolvedModule)
          return resolution
        }),
        getParsedCommandLine(path) {
          const project = tsconfigs.load(resolve(path))
          return typeof project === 'string' ? undefined : project.commandLine
        },
        // As in an editor, a referenced project is read from its source and need not be built.
        useSourceOfProjectReferenceRedirect: () => true,
      }
      return host
    },
    setText: (path, text) => void edited.set(path, text.replace(/^\uFEFF/, '')),
    trim(limit = CACHE_LIMIT) {
      let size = 0
      for (const [key, file] of [...parsed].reverse()) {
        size += file.text.length
        if (size > limit) parsed.delete(key)
      }
    },
  }
}
