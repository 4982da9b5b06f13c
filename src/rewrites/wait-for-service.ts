// Has code wait for a service that set-up looks up only once.
import { isRegistration, registersAt } from '../model/registering.js'
import { isLogging } from '../model/releases.js'
import { sitesAcross } from '../model/sample-flow.js'
import type { Sample } from '../model/samples.js'
import { beside, callsAt, isCordisCall, sitesIn, sitesOf, targetsAt, valuesAt } from '../model/sites.js'
import { typeLacks } from '../package/declared-types.js'
import type { Site } from '../package/values.js'
import { contains, isInvocation, partsOf, regionsOf, rootOf } from '../summary/ops.js'
import type { Op, Read, Region, Variable } from '../summary/vocabulary.js'
import type { Node } from '../syntax/ast.js'
import {
  blockAt, continuesStatement, endOf, indented, indentStepAt, needsItsFunction, quoted, semicolonOf, standsInBlock,
  statementOf, type Rewrite,
} from './edits.js'
import { addToInject } from './inject-list.js'
import type { OpenFile } from './open-file.js'
import { mayBeNarrowed } from './safety.js'

interface Span {
  start: number
  end: number
}

function spanOf(first: Node, last = first): Span {
  return { start: first.range[0], end: last.range[1] }
}

export function contextReadOf({ op }: Sample): Read | undefined {
  const root = rootOf(op.subject!)
  const isDirect = op.kind === 'get' ? op.subject === root : op.subject!.subject === root
  return root.kind === 'read' && isDirect && root.detail.writes.length === 1 ? root : undefined
}

/** Whether nothing but a message, or giving up, happens in the service's place. */
function hasNoStandIn({ fallbacks, kept }: Sample): boolean {
  const isQuiet = ({ op }: Site): boolean => op.kind === 'call' ? isLogging(op) : op.kind !== 'set' && op.kind !== 'write'
  return fallbacks.flatMap(sitesAcross).every(isQuiet) && kept.every(({ store }) => store.op.kind === 'write')
}

/** A `try` that holds nothing else goes with them, so that it still catches what they throw. */
function withTheirTry(statements: Node[]): Node[] {
  const block = statements[0]?.parent
  const attempt = block?.parent
  const isWhole = attempt?.type === 'TryStatement' && attempt.block === block && attempt.block.body.length === statements.length
  return isWhole && !attempt.finalizer && standsInBlock(attempt) ? [attempt] : statements
}

/** The statements from the look-up to the last that depends on it, unless one between them has work of its own. */
function dependentStatements(file: OpenFile, sample: Sample): Node[] | undefined {
  const { op, frame, carriers, skipped } = sample
  const node = file.nodeAt(op)
  const first = node && statementOf(node)
  if (first?.parent?.type !== 'BlockStatement' || !contains(op.fn, spanOf(first))) return undefined
  const ops = (statement: Node): Op[] => op.fn.ops.filter(each => contains(spanOf(statement), each))
  const isSkipped = (each: Op): boolean => skipped.some(stretch => stretch.frame === frame && contains(stretch.region, each))
  const depends = (statement: Node): boolean => ops(statement).some(each => carriers.has(each) || isSkipped(each))
  const rest = first.parent.body.slice(first.parent.body.indexOf(first as never))
  const statements = rest.slice(0, rest.findLastIndex(depends) + 1)
  const canWait = (each: Op): boolean => !isInvocation(each) || isSkipped(each) || carriers.has(each) || isLogging(each)
    || sample.decided.some(site => site.op.fn === op.fn && (contains(site.op, each) || contains(each, site.op)))
    || callsAt(beside(sample, each)).some(call => isCordisCall(call, 'get'))
  const moved = withTheirTry(statements)
  return moved.flatMap(ops).every(canWait) ? moved : undefined
}

/** Whether the code can run later, and again, in a function of its own. */
function isSelfContained(file: OpenFile, sample: Sample, statements: Node[], context: Variable): boolean {
  const { fn } = sample.op
  const span = spanOf(statements[0]!, statements.at(-1))
  const isInside = (op: Op): boolean => contains(span, op)
  const isOwn = (op: Op): boolean => op.kind === 'read' && (op.detail === context || op.detail.writes.every(isInside))
  const isShared = ({ writes, reads }: Variable): boolean => writes.some(isInside) && ![...writes, ...reads].every(isInside)
  const isChangedLater = (op: Op): boolean => op.kind === 'read' && isInside(op) && op.detail.writes.some(({ start }) => start >= span.end)
    && op.detail.writes.length > 1
  if (fn.ops.some(isChangedLater) || (file.isTypeScript && mayBeNarrowed(sample.op, span))) return false
  const endsFunction = /^[\s;]*\}$/.test(fn.file.text.slice(span.end, fn.end))
  const leaves = (statement: Node): boolean => needsItsFunction(file, statement)
    || file.own(statement, 'ReturnStatement').some(({ argument }) => argument || !endsFunction)
    || file.own(statement, 'BreakStatement').some(({ label }) => label)
  const usesOuterState = (site: Site): boolean => {
    const { op } = site
    if (op.kind === 'write') return isShared(op.detail)
    if (!op.subject || isLogging(op)) return false
    let root = rootOf(op.subject)
    while (root.kind === 'call') root = rootOf(root.subject)
    // `disposers.push(…)` would hand the registration to the outer plugin.
    const collects = op.kind === 'call' && op.subject.kind === 'get' && /^(?:push|add|set|unshift)$/.test(op.subject.key ?? '')
    if (op.kind === 'set' || collects || isRegistration(site)) return !isOwn(root)
    // A helper gets the new context only as an argument.
    const keepsContext = targetsAt(site).some(({ fn: helper }) => helper.form === 'method' || helper.parent?.form !== 'module')
    const isGivenHolder = op.operands.some(each => !isOwn(each) && valuesAt(beside(site, each))
      .some(value => value.kind === 'context' || [...value.members?.values() ?? []].some(cell => cell.values[0]?.kind === 'context')))
    return registersAt(file.link, site) && ((keepsContext && !isOwn(root)) || (isGivenHolder && op.operands.every(each => !isOwn(each))))
  }
  const isInLoop = regionsOf(sample.op).some(region => /^(?:loop|try|catch|finally|case)$/.test(region.kind) && !contains(span, region))
  return !isInLoop && !statements.some(leaves) && !fn.variables.some(isShared)
    && !sitesIn(sample.frame, 'write', 'set', 'call', 'new').filter(({ op }) => isInside(op)).some(usesOuterState)
}

/** The callback's parameter, which hides the outer context. Undefined where the context's type may have no `inject`. */
export function parameterFor(file: OpenFile, read: Read): string | undefined {
  const { name, type } = read.detail
  if (!file.isTypeScript) return name
  if (typeLacks(file.link, type, 'inject') || file.types?.lacks(read, 'inject')) return undefined
  const declared = file.lookUp(name, file.nodeAt(read)!)?.identifiers[0]?.typeAnnotation?.typeAnnotation
  return declared?.type === 'TSAnyKeyword' ? `(${name}: any)` : !declared || /^\w*Context$/.test(file.textOf(declared)) ? name : undefined
}

/** Moves the look-up, and all that depends on it, into `ctx.inject([service], ctx => { … })`. */
export function moveIntoInject(file: OpenFile, sample: Sample): Rewrite | undefined {
  const read = contextReadOf(sample)
  const isOnlyUse = sitesOf(file.link, sample.op).length === 1 && sample.asked === sample.fiber
  const statements = read && isOnlyUse && hasNoStandIn(sample) ? dependentStatements(file, sample) : undefined
  const parameter = statements?.length && isSelfContained(file, sample, statements, read!.detail) && parameterFor(file, read!)
  if (!parameter) return undefined
  const [first, last] = [statements[0]!, statements.at(-1)!]
  const [start, end] = [first.range[0], endOf(file, last)]
  // What a caller does with the result, or after a `return`, would not move.
  if (!sample.decided.some(({ frame, op }) => frame !== sample.frame || contains({ start, end }, op))) return undefined
  const body = blockAt(file, first, indented(file, statements, indentStepAt(file, first)))
  const opening = `${read!.detail.name}.inject([${quoted(file, sample.service)}], ${parameter} => `
  const needsSemicolon = end === last.range[1]
    && (continuesStatement(file, last) || file.sourceCode.getTokenAfter(last)?.loc.start.line === last.loc.end.line)
  return fixer => fixer.replaceTextRange([start, end], `${opening}${body})${needsSemicolon ? ';' : semicolonOf(file)}`)
}

/** In `config.web && !server`, the plugin does without the service for some. */
function hasOtherCondition({ test }: Region): boolean {
  return !!test && partsOf(test).some(({ kind, key }) => kind === 'either' && key === '&&')
}

/** Adds the service to `inject`, where the plugin registers nothing without it. */
export function waitWithPlugin(file: OpenFile, sample: Sample): Rewrite | undefined {
  const { frame, decided, op } = sample
  const isBody = frame.callers.every(({ how }) => how === 'mount')
  const needsIt = (site: Site): boolean => decided.some(each => each.op.fn === op.fn && contains(site.op, each.op))
  const isUseless = sitesIn(frame, 'call', 'new').every(site => !registersAt(file.link, site) || needsIt(site))
  const givesUp = sample.skipped.some(({ region }) => region.kind === 'guarded' && !region.parent && !hasOtherCondition(region))
  return isBody && givesUp && isUseless && hasNoStandIn(sample) ? addToInject(file, sample) : undefined
}
