// Turns a `#private` member into an ordinary one, which a proxy can reach.
import type { Op } from '../summary/vocabulary.js'
import type { Node, NodeOf } from '../syntax/ast.js'
import type { Repair } from './edits.js'
import type { OpenFile } from './open-file.js'

/** What a Service has, or Cordis calls on one. */
const TAKEN = /^(?:name|ctx|config|start|stop|fork|then|constructor|immediate)$/

function classAround(node: Node | undefined): NodeOf<'ClassBody'> | undefined {
  return !node || node.type === 'ClassBody' ? node : classAround(node.parent)
}

export function openMember(file: OpenFile, op: Op): Repair {
  const name = op.key!.slice(1)
  const body = classAround(file.nodeAt(op))
  const isFree = (wanted: string): boolean => !TAKEN.test(wanted) && !file.link.files.some(({ members }) => members.has(wanted))
    && !(body && file.within(body, 'Identifier').some(each => each.name === wanted && each.parent.parent === body))
  const open = [...file.isTypeScript ? [name] : [], `_${name}`, `_${name}Own`].find(isFree)
  const advice = `Make it an ordinary member: \`${file.isTypeScript ? 'private ' : ''}${open ?? `_${name}`}\`.`
  const uses = body ? file.within(body, 'PrivateIdentifier').filter(each => each.name === name) : []
  const declarations = uses.map(({ parent }) => parent).filter(({ parent }) => parent === body)
  // `#name in value` tests for the class, and an inner class may have a member of the same name.
  const isPlain = uses.every(use => use.parent.type !== 'BinaryExpression' && classAround(use) === body)
  if (!open || !isPlain || declarations.length === 0 || declarations.some(each => file.textOf(each).startsWith('@'))) return { advice }
  return {
    advice,
    fix: fixer => [
      ...file.isTypeScript ? declarations.map(declaration => fixer.insertTextBefore(declaration, 'private ')) : [],
      ...uses.map(use => fixer.replaceText(use, open)),
    ],
  }
}
