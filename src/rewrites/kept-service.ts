// Remedies for a service that set-up looks up once, and keeps for later.
import { writesOf } from '../model/reach.js'
import { registersAt } from '../model/registering.js'
import type { Sample } from '../model/samples.js'
import { beside } from '../model/sites.js'
import { contains, partsOf, textOf } from '../summary/ops.js'
import type { Op, Read, Variable } from '../summary/vocabulary.js'
import { memberOn, type Node } from '../syntax/ast.js'
import { addAfter, quoted, removeStatement, semicolonOf, standsInBlock, statementOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'
import { mayBeNarrowed } from './safety.js'
import { contextReadOf, parameterFor } from './wait-for-service.js'

/** Replaces a constant that holds the service by a look-up at each of its uses. */
export function lookUpAtEachUse(file: OpenFile, sample: Sample): Rewrite | undefined {
  const { op } = sample
  const [context, write] = [contextReadOf(sample), op.user]
  const lookUp = file.nodeAt(op)
  const declarator = lookUp?.parent
  if (!context || write?.kind !== 'write' || write.detail.writes.length > 1 || declarator?.type !== 'VariableDeclarator') return undefined
  if (declarator.parent.declarations.length > 1 || statementOf(declarator) !== declarator.parent) return undefined
  if (op.operands.some(({ kind }) => kind !== 'literal')) return undefined
  const variable = file.lookUp(write.detail.name, declarator)
  const uses = variable?.references.filter(({ init }) => !init).map(({ identifier }) => identifier) ?? []
  const outer = file.lookUp(context.detail.name, declarator)
  // A test does not narrow the type of the next call, and a service that is handed on is kept again.
  const isReplaceable = (use: Node): boolean => file.lookUp(context.detail.name, use) === outer && (file.isTypeScript
    ? !!memberOn(use)?.optional
    : !!memberOn(use) || /^(?:IfStatement|UnaryExpression|BinaryExpression|LogicalExpression)$/.test(use.parent!.type))
  if (!uses.every(isReplaceable) || write.detail.reads.some(({ fn }) => fn === op.fn)) return undefined
  return fixer => [removeStatement(file, fixer, declarator.parent), ...uses.map(use => fixer.replaceText(use, textOf(op)))]
}

/** The assignment that keeps what was looked up, if there is only one, and the plugin asked its own context. */
function onlyStoreOf({ kept, frame, asked, fiber }: Sample): Op | undefined {
  const store = kept[0]?.store.op
  return asked === fiber && kept.every(each => each.store.op === store && each.store.frame === frame) ? store : undefined
}

function onEachLoad(file: OpenFile, { service }: Sample, { detail }: Read, parameter: string, assignment: string): string {
  return `${detail.name}.inject([${quoted(file, service)}], ${parameter} => { ${assignment}${semicolonOf(file)} })`
}

/** Follows `holder.key = ctx.get(service)` with the same assignment, for each time that the service loads. */
export function refreshOnLoad(file: OpenFile, sample: Sample): Rewrite | undefined {
  const { kept } = sample
  const [read, store] = [contextReadOf(sample), onlyStoreOf(sample)]
  const node = read && store && kept.every(({ isService }) => isService) ? file.nodeAt(store, 'AssignmentExpression') : undefined
  const statement = node?.operator === '=' && /^[\w$.#]+$/.test(file.textOf(node.left)) ? node.parent : undefined
  const parameter = statement?.type === 'ExpressionStatement' && standsInBlock(statement) && parameterFor(file, read!)
  if (!parameter || file.textOf(node!.left).startsWith(`${read!.detail.name}.`)) return undefined
  const isOverridden = writesOf(file.link, kept[0]!.read).some(({ op }) => op !== store && (op.fn !== store!.fn || op.index > store!.index))
  // Only the look-up itself is sure to have the type that is needed. A field may be `readonly`, and a holder narrowed.
  const holder = store!.kind === 'set' ? store.subject : undefined
  const mayNotCompile = !contains(store!, sample.op) || (!!holder && (holder.kind !== 'read' || mayBeNarrowed(holder)))
  if (isOverridden || (file.isTypeScript && mayNotCompile)) return undefined
  const assignment = contains(store!, sample.op) ? file.textOf(node!) : `${file.textOf(node!.left)} = ${textOf(sample.op)}`
  return fixer => addAfter(file, fixer, statement, onEachLoad(file, sample, read!, parameter, assignment))
}

/** `const isThere = kept !== undefined` */
function isInNamedCondition(op: Op, isCondition = false): boolean {
  const { user } = op
  if (!user || user.kind === 'write') return !!user && isCondition
  const decides = user.kind === 'compute' || user.key === '&&' || (user.kind === 'call' && user.subject !== op)
  return isInNamedCondition(user, isCondition || decides)
}

/** TypeScript keeps what it knows of a constant inside a callback, and behind a named condition. It does not for a `let`. */
function mayNeedToBeConstant({ reads }: Variable): boolean {
  const fns = [...new Set(reads.map(({ fn }) => fn))]
  return reads.some(read => isInNamedCondition(read)) || fns.some(outer => fns.some(fn => fn !== outer && contains(outer, fn)))
}

/** Like `refreshOnLoad`, for `const kept = ctx.get(service)`, which becomes a `let`. */
export function reassignOnLoad(file: OpenFile, sample: Sample): Rewrite | undefined {
  const [read, store] = [contextReadOf(sample), onlyStoreOf(sample)]
  if (!read || store?.kind !== 'write' || !contains(store.subject, sample.op)) return undefined
  const { detail: variable, subject: value } = store
  const declarator = file.nodeAt(store, 'VariableDeclarator')
  if (declarator?.id.type !== 'Identifier' || declarator.parent.declarations.length > 1 || variable.writes.length > 1) return undefined
  // Its value is worked out again, so that must start nothing. What set-up has made of it would stay as it was.
  const isRepeatable = partsOf(value).every(part => part.kind !== 'await' && part.kind !== 'new'
    && !registersAt(file.link, beside(sample, part)))
  if (!isRepeatable || variable.reads.some(({ fn }) => fn === store.fn)) return undefined
  const statement = declarator.parent
  const parameter = standsInBlock(statement) && !(file.isTypeScript && mayNeedToBeConstant(variable)) && parameterFor(file, read)
  if (!parameter) return undefined
  return fixer => [
    ...statement.kind === 'const' ? [fixer.replaceText(file.sourceCode.getFirstToken(statement)!, 'let')] : [],
    addAfter(file, fixer, statement, onEachLoad(file, sample, read, parameter, `${variable.name} = ${file.textOf(declarator.init!)}`)),
  ]
}
