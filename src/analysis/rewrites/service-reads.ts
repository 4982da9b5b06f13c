// Remedies that change how a service is read.
import type { FileModel } from '../file-model.js'
import { memberOn, type Member, type Node } from '../syntax/ast.js'
import type { Rewrite } from './edits.js'

function asMembers(reads: Node[]): Member[] | undefined {
  return reads.every(read => read.type === 'MemberExpression') ? reads : undefined
}

/** Every read changes, or the next one would throw in place of the first. */
export function readWithGet(file: FileModel, reads: Node[], service: string): Rewrite | undefined {
  const members = asMembers(reads)
  return members && (fixer => members.map(member => {
    const access = file.sourceCode.getTokenAfter(member.object, ({ value }) => value !== ')')!
    // The test before it does not narrow the type of another call.
    const assertion = file.isTypeScript && memberOn(member)?.optional === false && member.parent.type !== 'TSNonNullExpression' ? '!' : ''
    return fixer.replaceTextRange([access.range[0], member.range[1]], `${member.optional ? '?.' : '.'}get('${service}')${assertion}`)
  }))
}

export function readFrom(reads: Node[], context: string): Rewrite | undefined {
  const members = asMembers(reads)
  return members && (fixer => members.map(member => fixer.replaceText(member.object, context)))
}
