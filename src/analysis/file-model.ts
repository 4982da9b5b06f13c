import { resolve } from 'node:path'
import type { TSESLint } from '@typescript-eslint/utils'
import { affectsAll, type Affected } from '../cordis/versions.js'
import { detectCordis, type CordisVersion } from '../project/cordis-version.js'
import { PackageSources } from '../project/package-sources.js'
import { parseSettings, type Settings } from '../project/settings.js'
import type { Node } from './syntax/ast.js'
import { SyntaxIndex } from './syntax/syntax-index.js'

export type RuleContext = Readonly<TSESLint.RuleContext<string, readonly unknown[]>>

/** How many questions may wait on each other before the answer is "unknown". */
const MAX_DEPTH = 200

/** The usual sign of Cordis, which needs no look at the disk. */
const IMPORTS_CORE = /\bfrom ['"](?:@deepseek-ai\/)?cordis['"]/

const TEST_NAME = /\.(?:test|spec|e2e)\.\w+$/
const TEST_CODE = /\bnew Context\(|\b(?:describe|it|test|expect|assert)[.(]/

let questionCount = 0

/** One file as all rules see it. Every part is worked out when it is first asked for. */
export class FileModel {
  readonly answers = new Array<Map<unknown, unknown> | undefined>(questionCount)
  depth = 0
  private index?: SyntaxIndex
  private version?: CordisVersion
  private sources?: PackageSources
  private importsCore?: boolean
  private testing?: boolean

  constructor(readonly sourceCode: Readonly<TSESLint.SourceCode>, readonly path: string, readonly settings: Settings) {}

  get syntax(): SyntaxIndex {
    return this.index ??= new SyntaxIndex(this.sourceCode)
  }

  get cordis(): CordisVersion {
    return this.version ??= detectCordis(this.path, this.sourceCode.text, this.settings)
  }

  /** The other files of this file's package. */
  get package(): PackageSources {
    return this.sources ??= new PackageSources(this.path)
  }

  /** Whether a position, such as the first parameter of `apply`, may count as evidence. */
  get usesCordis(): boolean {
    return (this.importsCore ??= IMPORTS_CORE.test(this.sourceCode.text))
      || this.cordis.source !== 'assumed' || this.package.importsCordis
  }

  /** A test, or its harness. A fixture that is an ordinary plugin is judged like any other. */
  get isTest(): boolean {
    return this.testing ??= this.package.isInTests && (TEST_NAME.test(this.path) || TEST_CODE.test(this.sourceCode.text))
  }

  get isTypeScript(): boolean {
    return /\.[cm]?tsx?$/.test(this.path)
  }

  runsOnly(affected: Affected): boolean {
    return affected === 'all' || affectsAll(affected, this.cordis.releases)
  }

  textOf(node: Node): string {
    return this.sourceCode.getText(node)
  }
}

export type Question<K, T> = (file: FileModel, subject: K) => T

/** Remembers a question's answers for each file. A question that depends on itself, or nests too deep, gets `unknown`. */
export function question<K, T>(unknown: T, answer: Question<K, T>): Question<K, T> {
  const id = questionCount++
  return (file, subject) => {
    const known = file.answers[id] ??= new Map<unknown, unknown>()
    const remembered = known.get(subject)
    if (remembered !== undefined || known.has(subject)) return remembered as T
    known.set(subject, unknown)
    if (file.depth >= MAX_DEPTH) return unknown
    file.depth++
    try {
      const result = answer(file, subject)
      known.set(subject, result)
      return result
    } finally {
      file.depth--
    }
  }
}

let lastSettings: { raw: unknown, parsed: Settings } | undefined

/** Throws if `settings.cordis` is wrong. */
export function settingsOf(context: RuleContext): Settings {
  const raw = context.settings.cordis
  if (!lastSettings || lastSettings.raw !== raw) lastSettings = { raw, parsed: parseSettings(raw) }
  return lastSettings.parsed
}

// Only the current file is kept: a WeakMap would carry every tree through the young collector.
let current: { ast: Node, model: FileModel } | undefined

export function modelOf(context: RuleContext): FileModel {
  const { sourceCode } = context
  const settings = settingsOf(context)
  // Told apart by the tree, as oxlint uses one `sourceCode` object for every file.
  if (current?.ast !== sourceCode.ast || current.model.settings !== settings) {
    current = { ast: sourceCode.ast, model: new FileModel(sourceCode, resolve(context.cwd, context.physicalFilename), settings) }
  }
  return current.model
}
