// Remedies that change how a service is read.
import { injects } from '../model/inject.js'
import { fiberSettingUp } from '../model/reach.js'
import type { ServiceRead } from '../model/service-reads.js'
import type { Fiber, Frame } from '../package/values.js'
import { contains, memberOn, parentOf, unwrap, type Member, type Node } from '../syntax/ast.js'
import { contextNamedAt } from './contexts.js'
import { quoted, statementOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

function membersOf(file: OpenFile, reads: ServiceRead[]): Member[] | undefined {
  const members = reads.map(({ op }) => file.nodeAt(op, 'MemberExpression'))
  return members.every(member => member !== undefined) ? members : undefined
}

function isCast(node: Node): boolean {
  return node.type === 'TSTypeAssertion' || (node.type === 'TSAsExpression' && node.typeAnnotation.type !== 'TSAnyKeyword')
}

/** The `{ … }` of `ctx as { … }`, and of `ctx as { … } | undefined`. */
function membersCastTo(node: Node): Node | undefined {
  if (node.type !== 'TSAsExpression') return undefined
  const { typeAnnotation: type } = node
  const [only, ...others] = (type.type === 'TSUnionType' ? type.types : [type]).filter(part => part.type !== 'TSUndefinedKeyword')
  return only?.type === 'TSTypeLiteral' && others.length === 0 ? only : undefined
}

/** `ctx.remote.notes` is the service `remote.notes`. */
function readPartWithGet(file: OpenFile, members: Member[], service: string): Rewrite | undefined {
  const contexts = members.map(({ object, optional }) => object.type === 'MemberExpression' && !optional ? object.object : undefined)
  if (!contexts.every(context => context?.type === 'Identifier' || context?.type === 'MemberExpression')) return undefined
  if (members.some(member => file.sourceCode.getCommentsInside(member).length > 0)) return undefined
  return fixer => members.map((member, index) => {
    const lookUp = `${file.textOf(contexts[index]!)}.get(${quoted(file, service)})`
    // For a dotted name `get` gives `any`. At the start of a line, a parenthesis could continue the line before.
    const isTyped = file.isTypeScript && statementOf(member).range[0] !== member.range[0]
    return fixer.replaceText(member, isTyped ? `(${lookUp} as typeof ${file.textOf(member)})` : lookUp)
  })
}

/** Every read changes, or the next one would throw in place of the first. */
export function readWithGet(file: OpenFile, reads: ServiceRead[]): Rewrite | undefined {
  const members = membersOf(file, reads)
  const { name, service } = reads[0]!
  if (name !== service) return members && readPartWithGet(file, members, service)
  if (members?.some(({ object }) => isCast(object) && !membersCastTo(object))) return undefined
  return members && (fixer => members.map(member => {
    const key = quoted(file, service)
    // The type that the context is cast to has no `get`.
    const cast = membersCastTo(member.object)
    if (cast) {
      const [context, type] = [unwrap(member.object), cast].map(node => file.textOf(node))
      const get = `${member.optional ? '?.' : '.'}get(${key})`
      const written = file.lookUp(context!, member)?.identifiers[0]?.typeAnnotation?.typeAnnotation
      return fixer.replaceText(member, !written || /\bContext\b|^any$/.test(file.textOf(written))
        ? `(${context}${get} as ${type}[${key}])`
        : `(${context} as unknown as { get(name: string): ${type}[${key}] })${get}`)
    }
    const pair = parentOf(member)
    const other = pair.type === 'LogicalExpression' && pair.operator !== '&&' && (contains(pair.left, member) ? pair.right : pair.left)
    // `ctx.get('x') ?? ctx.x` needs no second `get`.
    if (other && new RegExp(`\\.get(?:\\?\\.)?\\(['"\`]${service.replaceAll('$', '\\$')}['"\`]\\)$`).test(file.textOf(other))) {
      return fixer.replaceText(pair, file.textOf(other))
    }
    const access = file.sourceCode.getTokenAfter(member.object, ({ value }) => value !== ')')!
    // The test before it does not narrow the type of another call.
    const assertion = file.isTypeScript && memberOn(member)?.optional === false && member.parent.type !== 'TSNonNullExpression' ? '!' : ''
    return fixer.replaceTextRange(
      [access.range[0], member.range[1]],
      `${member.optional ? '?.' : '.'}get(${key})${assertion}`,
    )
  }))
}

/** Reads from the context of an `inject` callback around the read that does have the service. */
export function readFromInner(file: OpenFile, reads: ServiceRead[]): { data: { inner: string }, fix: Rewrite } | undefined {
  const { link } = file
  const { op, name, service } = reads[0]!
  const innerAround = (frame: Frame | undefined): Fiber | undefined => {
    const fiber = frame && fiberSettingUp(link, frame)
    return !frame || (fiber && injects(link, fiber, service)) ? fiber : innerAround(frame.outer)
  }
  const [members, inner] = [membersOf(file, reads), contextNamedAt(file, op, ({ frame }) => innerAround(frame))?.text]
  if (!members || !inner || (name !== service && service !== 'timer')) return undefined
  return { data: { inner }, fix: fixer => members.map(member => fixer.replaceText(member.object, inner)) }
}
