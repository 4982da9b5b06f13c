// Moves the yields of an async generator to a synchronous effect at its end, where Cordis adopts them.
import { beside } from '../model/sites.js'
import { exactDisposerAt } from '../model/wrappers.js'
import type { Frame } from '../package/values.js'
import { onlyValueOf, opsOf, rootOf, textOf } from '../summary/ops.js'
import { parentOf } from '../syntax/ast.js'
import { contextNamedAt } from './contexts.js'
import { addAfter, indentStepAt, newlineAt, removeStatement, semicolonOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Only where the Fiber holds those that come before a wait anyway, so that an unload during it loses none. */
export function yieldAfterWaits(file: OpenFile, frame: Frame): Rewrite | undefined {
  const { fn, callers } = frame
  const node = file.nodeAt(fn, 'FunctionExpression')
  const [yields, fiber] = [opsOf(fn, 'yield'), callers[0]!.fiber]
  const isHeld = yields.every(({ subject, region, user, detail, index }) => {
    const root = subject && rootOf(subject)
    const isSettled = root?.kind === 'function' || root?.kind === 'global' || (root?.kind === 'read' && !!onlyValueOf(root.detail))
    const waitsAfter = opsOf(fn, 'await').some(wait => wait.index > index)
    return isSettled && !region && !user && !detail && (!waitsAfter || exactDisposerAt(beside({ frame }, subject!))?.fiber === fiber)
  })
  if (!node || node.returnType || node.parent.type !== 'CallExpression' || !isHeld || opsOf(fn, 'return').length > 0) return undefined
  const context = contextNamedAt(file, yields.at(-1)!, () => fiber)?.text
  const [statements, last] = [yields.map(op => parentOf(file.nodeAt(op)!)), node.body.body.at(-1)!]
  if (!context || statements.some(({ parent }) => parent !== node.body)) return undefined
  const newline = newlineAt(file, last)
  const lines = yields.map(op => `${newline}${indentStepAt(file, last)}${textOf(op)}${semicolonOf(file)}`)
  const effect = `return ${context}.effect(function* () {${lines.join('')}${newline}})`
  return fixer => [
    fixer.remove(file.sourceCode.getFirstToken(node, ({ value }) => value === '*')!),
    ...statements.filter(each => each !== last).map(each => removeStatement(file, fixer, each)),
    statements.includes(last)
      ? fixer.replaceText(last, effect + semicolonOf(file))
      : addAfter(file, fixer, last, effect),
  ]
}
