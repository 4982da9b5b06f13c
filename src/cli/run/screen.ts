import type { TSESLint, TSESTree } from '@typescript-eslint/utils'
import { holdsCordisCode } from '../../analysis/index.js'
import { rules } from '../../rules/index.js'
import { visitorKeys } from '../typescript.js'

type Node = TSESTree.Node

export interface Screening {
  path: string
  text: string
  tree: TSESTree.Program
  ruleNames: string[]
  settings: unknown
}

/**
 * Runs the rules on a tree of the native parser, without ESLint, to learn whether a file is clean, as most are.
 * Gives nothing if a rule reports, fails, or asks for something that only ESLint has, such as a token.
 * ESLint then lints the file, so every report and fix is its own.
 */
export function screen({ path, text, tree, ruleNames, settings }: Screening): { holdsCordis: boolean } | undefined {
  let needsEslint = false
  const giveUp = (): never => {
    needsEslint = true
    throw new Error('This file needs ESLint.')
  }
  const limitedTo = <T extends object>(members: T): T =>
    new Proxy(members, { get: (_, key) => key in members ? members[key as keyof T] : giveUp() })

  try {
    const sourceCode = limitedTo(sourceCodeOf(text.replace(/^\uFEFF/, ''), tree))
    const members = { sourceCode, cwd: '/', filename: path, physicalFilename: path, settings: { cordis: settings }, options: [] }
    const context = limitedTo(members) as unknown as TSESLint.RuleContext<string, []>
    // The rules do all their work in `create`.
    for (const name of ruleNames) rules[name]!.create(context)
    const holdsCordis = holdsCordisCode(context)
    return needsEslint ? undefined : { holdsCordis }
  } catch {
    return undefined
  }
}

/** The members of ESLint's `SourceCode` that need neither tokens nor locations. */
function sourceCodeOf(text: string, ast: TSESTree.Program): object {
  linkParents(ast)
  return {
    ast,
    text,
    visitorKeys,
    parserServices: {},
    getText: (node?: Node) => node ? text.slice(...node.range) : text,
  }
}

function linkParents(parent: Node): void {
  for (const key of visitorKeys[parent.type]!) {
    const value = parent[key as keyof Node] as Node | (Node | null)[] | null | undefined
    if (Array.isArray(value)) for (const child of value) link(child, parent)
    else link(value, parent)
  }
}

function link(child: Node | null | undefined, parent: Node): void {
  if (!child) return
  child.parent = parent
  linkParents(child)
}
