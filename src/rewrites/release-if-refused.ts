// Releases a handle on the spot where Cordis refuses the effect that was to do so.
import { fiberRegisteredOn } from '../model/gaps.js'
import type { Holding } from '../model/holdings.js'
import { releaseTextOf } from '../model/leak-labels.js'
import { AT_ONCE, framesFrom } from '../model/search.js'
import { shapeAt, suspends } from '../model/shapes.js'
import { beside, onlyOf, valuesAt } from '../model/sites.js'
import { stallOf } from '../model/stalls.js'
import { useOf } from '../model/uses.js'
import { methodFrameOf } from '../package/calls.js'
import type { Link } from '../package/link.js'
import { identityOf, type Frame, type Site } from '../package/values.js'
import { calleeNameOf, contains, opsOf, receiverOf, regionsOf, textOf } from '../summary/ops.js'
import { enclosingFunction, parentOf, type Node } from '../syntax/ast.js'
import {
  blockAt, endOf, indented, indentStepAt, newlineAt, rethrowingCatchAt, semicolonOf, standsInBlock, type Repair, type Rewrite,
} from './edits.js'
import type { OpenFile } from './open-file.js'

/** How the code at the effect can name the handle: by the constant that takes it, or by the field on which it was started. */
function handleAt(file: OpenFile, { site, call, handle }: Holding, effect: Site, place: Node): string | undefined {
  const receiver = site === call ? undefined : receiverOf(site.op)
  if (receiver?.kind === 'get' && receiver.subject.kind === 'this') {
    const isIt = onlyOf(valuesAt(beside(site, receiver))) === handle && methodFrameOf(site.frame) === methodFrameOf(effect.frame)
    return isIt && regionsOf(site.op).length === 0 ? textOf(receiver) : undefined
  }
  const use = useOf(site.op.user?.kind === 'await' ? site.op.user : site.op)
  const variable = receiver?.kind === 'read' ? receiver.detail : site === call && use.kind === 'variable' ? use.variable : undefined
  const write = variable?.kind === 'const' ? variable.writes[0]! : undefined
  const [value, ...others] = write?.fn === effect.op.fn ? valuesAt(beside(effect, write)) : []
  const declared = write && file.lookUp(variable!.name, place)?.defs[0]?.name.range[0]
  const isInReach = declared !== undefined && write!.start <= declared && declared < write!.end && write!.end <= effect.op.start
  return isInReach && value && others.length === 0 && identityOf(value) === handle ? variable!.name : undefined
}

/** The call by which the cleanup ends the handle, if that needs nothing but the handle. */
function releaseOf(link: Link, holding: Holding, name: string, canWait: boolean): string | undefined {
  const { kind, releases } = holding
  if (kind?.functions) return releaseTextOf(holding, name)
  const own = releases.find(({ op }) => kind?.methods.includes(calleeNameOf(op)) || (receiverOf(op) && op.operands.length === 0))
  const takesTime = own && (own.op.user?.kind === 'await' || shapeAt(link, own) === 'promise')
  return own && `${canWait && takesTime ? 'await ' : ''}${name}.${calleeNameOf(own.op)}()`
}

/** Whether the effect is the first thing after the wait that Cordis can refuse, and throws for no other reason. */
function isOnlyRefusal(link: Link, { frame, op }: Site): boolean {
  const body = receiverOf(op, 'effect') && op.operands[0]
  if (body && (body.kind !== 'function' || opsOf(body.detail, 'call', 'new', 'yield', 'throw').length > 0)) return false
  const wait = opsOf(op.fn, 'await').findLast(each => each.index < op.index && regionsOf(each).every(region => contains(region, op)))
  const between = frame.calls.filter(call => call.op.index > (wait?.index ?? -1) && call.op.index < op.index)
  const helpers = framesFrom(between.flatMap(({ how, target }) => target && AT_ONCE.includes(how) ? [target] : []), AT_ONCE)
  return ![...between, ...[...helpers].flatMap(({ calls }) => calls)].some(call => fiberRegisteredOn(link, call))
}

/** What the `catch` runs, and the statements that the `try` needs before it and in it. */
interface Refusal {
  release: string
  before: string
  effect: string
}

function releasingHandle(file: OpenFile, holding: Holding, effect: Site, statement: Node): Refusal | undefined {
  const name = handleAt(file, holding, effect, statement)
  const release = name && releaseOf(file.link, holding, name, effect.op.fn.isAsync)
  return release ? { release, before: '', effect: indented(file, [statement], indentStepAt(file, statement)) } : undefined
}

/** Gives the cleanup a name, unless it needs what comes later or may wait for ever. `effectOn` registers it by that name. */
export function runningCleanup(
  file: OpenFile, cleanup: Node | undefined, frame: Frame | undefined, statement: Node, effectOn: (name: string) => string,
): Refusal | undefined {
  if (cleanup?.type !== 'ArrowFunctionExpression' || cleanup.params.length > 0 || !frame) return undefined
  const isSetLater = (name: Node): boolean => !!file.lookUp(file.textOf(name), name)?.references
    .some(reference => reference.isWrite() && reference.identifier.range[0] >= statement.range[1])
  const takesTime = suspends(file.link, frame)
  const cannotWait = takesTime && (!enclosingFunction(statement)?.async || !!stallOf(file.link, frame))
  if (cannotWait || file.within(cleanup, 'Identifier').some(isSetLater) || file.own(cleanup, 'ThisExpression').length > 0) return undefined
  const name = file.claimName('cleanup')
  const before = `const ${name} = ${file.textOf(cleanup)}${semicolonOf(file)}${newlineAt(file, statement)}`
  return effectOn(name).includes('\n') ? undefined : { release: `${takesTime ? 'await ' : ''}${name}()`, before, effect: effectOn(name) }
}

function runningCleanupOfEffect(file: OpenFile, { owners: [owner] }: Holding, effect: Site, statement: Node): Refusal | undefined {
  const body = file.nodeAt(effect.op, 'CallExpression')!.arguments[0]
  const cleanup = body?.type === 'ArrowFunctionExpression' && !body.async ? body.body : undefined
  const { text } = file.sourceCode
  return runningCleanup(file, cleanup, owner!.cleanup.target, statement, name =>
    text.slice(statement.range[0], cleanup!.range[0]) + name + text.slice(cleanup!.range[1], endOf(file, statement)))
}

/** Puts the effect in a `try` whose `catch` releases, and throws again. */
export function catchRefusal(file: OpenFile, statement: Node, { release, before, effect }: Refusal): Rewrite {
  const attempt = `try ${blockAt(file, statement, effect)} ${rethrowingCatchAt(file, statement, release)}`
  return fixer => fixer.replaceTextRange([statement.range[0], endOf(file, statement)], before + attempt)
}

/** Nothing changes unless the effect throws, and then its cleanup would never have run. */
export function releaseIfRefused(file: OpenFile, holding: Holding, effect: Site): Repair | undefined {
  const call = file.has(effect.op) ? file.nodeAt(effect.op, 'CallExpression') : undefined
  const statement = call && parentOf(call)
  if (statement?.type !== 'ExpressionStatement' || !standsInBlock(statement) || !isOnlyRefusal(file.link, effect)) return undefined
  const refusal = releasingHandle(file, holding, effect, statement) ?? runningCleanupOfEffect(file, holding, effect, statement)
  if (!refusal) return undefined
  const { release, before } = refusal
  return {
    advice: `Put that call in a \`try\`, whose \`catch\` runs ${before ? 'the same cleanup' : `\`${release}\``} and throws again.`,
    isSafe: true,
    fix: catchRefusal(file, statement, refusal),
  }
}
