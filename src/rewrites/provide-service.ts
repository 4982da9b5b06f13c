import type { ThrowingWrite } from '../model/context-writes.js'
import { fiberSettingUp } from '../model/reach.js'
import { regionsOf } from '../summary/ops.js'
import { parentOf, unwrap } from '../syntax/ast.js'
import { quoted, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Turns a write into `provide`. A second `provide` of a name throws, so it has to be the only write, and run once for each load. */
export function provideInstead(file: OpenFile, { frame, op, name, fiber, isAlone, isBySet }: ThrowingWrite): Rewrite | undefined {
  if (!isAlone || fiberSettingUp(file.link, frame) !== fiber || regionsOf(op).some(({ kind }) => kind === 'loop')) return undefined
  const node = file.nodeAt(op, 'AssignmentExpression', 'CallExpression')
  const member = node && unwrap(node.type === 'CallExpression' ? node.callee : node.left)
  if (!node || member?.type !== 'MemberExpression') return undefined
  if (node.type === 'CallExpression') {
    const isPlainSet = isBySet && !member.computed && file.textOf(member.property) === 'set'
    return isPlainSet ? fixer => fixer.replaceText(member.property, 'provide') : undefined
  }
  if (node.operator !== '=' || node.left !== member || parentOf(node).type !== 'ExpressionStatement') return undefined
  const { sourceCode } = file
  const access = sourceCode.getTokenAfter(member.object, ({ value }) => value !== ')')!
  const value = sourceCode.getTokenAfter(sourceCode.getTokenAfter(member)!, { includeComments: true })!
  const key = member.computed ? file.textOf(member.property) : quoted(file, name!)
  return fixer => [fixer.replaceTextRange([access.range[0], value.range[0]], `.provide(${key}, `), fixer.insertTextAfter(node, ')')]
}
