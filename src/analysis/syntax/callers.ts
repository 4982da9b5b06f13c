// Finds the calls of a function: in this file by its uses, and in the rest of the package by their text.
import { argumentsOfCalls } from '../../project/code-text.js'
import type { SourceFile } from '../../project/source-facts.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, callOf, classOfMethod, constructorOf, contains, isClass, keyOf, parentOf, wrapped,
  type Class, type Fn, type Invocation, type Node,
} from './ast.js'
import { usesOf } from './resolve.js'
import { exportNamesOf } from './slots.js'

/** The class that a constructor stands for, or the function itself. */
export function subjectOf(fn: Fn): Fn | Class {
  const cls = classOfMethod(fn)
  return cls && constructorOf(cls) === fn ? cls : fn
}

function invocationOf(use: Node): Invocation | undefined {
  const parent = parentOf(use)
  return parent.type === 'NewExpression' && parent.callee === wrapped(use) ? parent : callOf(use)
}

export const invocationsOf: Question<Fn | Class, Invocation[]> = question([], (file, node) => {
  const subject = isClass(node) ? node : subjectOf(node)
  return usesOf(file, subject).flatMap(use => invocationOf(use) ?? [])
})

/** What each call in this file passes for a parameter. A recursive call adds nothing. */
export function argumentsFor(file: FileModel, fn: Fn, index: number): (Node | undefined)[] {
  return invocationsOf(file, fn).filter(call => !contains(fn, call)).map(call => argumentOf(call, index))
}

function isPrivate(member: Node): boolean {
  return ('accessibility' in member && member.accessibility === 'private') || !!keyOf(member)?.startsWith('#')
}

/** Whether every caller of a function is in sight. */
export const isCalledOnlyHere: Question<Fn, boolean> = question(false, (file, fn) => {
  const subject = subjectOf(fn)
  if (subject === fn && classOfMethod(fn) && !isPrivate(parentOf(fn))) return false
  const isNamed = (use: Node): boolean => use === subject && (use.type.endsWith('Declaration') || !!classOfMethod(use))
  return exportNamesOf(file, subject).length === 0
    && usesOf(file, subject).every(use => isNamed(use) || invocationOf(use) || parentOf(use).type === 'VariableDeclarator')
})

/** Each call that the rest of the package makes of an exported function or class, with its arguments as text. */
export const callsElsewhereOf: Question<Fn | Class, { importer: SourceFile, texts: string[] }[]> = question([], (file, subject) => {
  const aliases = exportNamesOf(file, subject).flatMap(exported => file.package.aliasesOf(exported))
  return aliases.flatMap(({ importer, name }) => argumentsOfCalls(importer.code, name).map(texts => ({ importer, texts })))
})

function withoutCast(text = ''): string {
  return text.split(/\s+as\s/)[0]!
}

/** Whether the rest of the package calls a function, and always passes it the context of a plugin. */
export function isGivenContextElsewhere(file: FileModel, fn: Fn, index: number): boolean {
  const calls = callsElsewhereOf(file, subjectOf(fn))
  return calls.length > 0 && calls.every(({ importer, texts }) => file.package.namesContext(importer, withoutCast(texts[index])))
}

/** Whether the package also calls a plugin as an ordinary function, and so may take its result. */
export function isResultReadElsewhere(file: FileModel, fn: Fn): boolean {
  return invocationsOf(file, fn).some(call => parentOf(call).type !== 'ExpressionStatement') || callsElsewhereOf(file, fn).length > 0
}
