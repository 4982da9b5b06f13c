// Has unload call the release that the package already has: the function that a helper returns, or the `stop()` of an object.
import { labelOf, placeOf } from '../model/labels.js'
import type { Leak } from '../model/leaks.js'
import { mayNotRepeat } from '../model/next-load.js'
import { flagsGuarding } from '../model/once-guards.js'
import { isLastingFrame, writesOf } from '../model/reach.js'
import { AT_ONCE, framesAbove } from '../model/search.js'
import { beside, closuresIn, onlyOf, presentAt } from '../model/sites.js'
import { isDropped, useOf } from '../model/uses.js'
import { soundsLikeRelease } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { memberOf } from '../package/members.js'
import { identityOf, type Call, type Frame, type Site } from '../package/values.js'
import { receiverOf, textOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { parentOf } from '../syntax/ast.js'
import { contextInOtherFile, lifetimeContextAt } from './contexts.js'
import { addAfter, standsInBlock, statementOf, wrapInArrow, type Repair } from './edits.js'
import { onlyEnds } from './first-run.js'
import type { OpenFile } from './open-file.js'
import { canWrapInArrow, runsOnEachLoad } from './safety.js'

/** `start(…)` gives the function that ends what it has started, and that is dropped. */
function keepResult(file: OpenFile, leak: Leak, call: Call, releasing: Set<Frame>): Repair | undefined {
  const { site } = leak
  const results = presentAt(call)
  const isRelease = closuresIn(results).some(({ frames }) => frames.some(frame => releasing.has(frame)))
  if (!isRelease || !isDropped(call.op) || closuresIn(results).length < results.length) return undefined
  const advice = (context: string): string => `Hand over what it returns: \`${context}.effect(() => ${labelOf(call.op)})\``
  if (!file.has(call.op)) return { advice: `${advice(contextInOtherFile(file.link, call))} (${placeOf(call.op, site.op)}).` }
  const [node, context] = [file.nodeAt(call.op), lifetimeContextAt(file, call, () => undefined)]
  if (!node || !context || !canWrapInArrow(file, node, call.op)) return undefined
  const isSafe = runsOnEachLoad(file.link, call.op, true)
    && closuresIn(results).every(({ frames }) => frames.every(frame => onlyEnds(file.link, frame, leak)))
  return { advice: `${advice(context)}.`, isSafe, fix: fixer => wrapInArrow(fixer, node, `${context}.effect(`, ')') }
}

/** The name by which the code at a call has the object: the `poller` of `poller.start()` and of `const poller = new Poller()`. */
function holderAt({ op }: Call): { op: Op, text: string } | undefined {
  const [use, receiver] = [useOf(op), receiverOf(op)]
  const variable = use.kind === 'variable' ? use.variable : receiver?.kind === 'read' ? receiver.detail : undefined
  if (variable?.writes.length === 1) return { op: use.kind === 'variable' ? op : receiver!, text: variable.name }
  return receiver?.kind === 'get' && receiver.subject.kind === 'this' ? { op: receiver, text: textOf(receiver) } : undefined
}

function callStop(file: OpenFile, leak: Leak, call: Call, releasing: Set<Frame>): Repair | undefined {
  const { site } = leak
  const holder = holderAt(call)
  const object = holder && onlyOf(presentAt(beside(call, holder.op)))
  const stop = object && [...releasing].find(({ fn, self, closure }) => soundsLikeRelease(fn.name ?? '')
    // A subclass may have one of its own.
    && closuresIn(memberOf(file.link, undefined, object, fn.name!)).includes(closure!)
    && fn.parameters.every(({ isOptional }) => isOptional) && self.values.some(value => identityOf(value) === identityOf(object)))
  if (!stop || stop.fn.name!.startsWith('#')) return undefined
  const method = stop.fn
  const effectOn = (context: string): string => `${context}.effect(() => () => ${holder.text}.${method.name}())`
  const place = placeOf(call.op, site.op)
  const adviceFor = (context: string): string =>
    `Nothing calls \`${method.name}\` on unload. Follow ${place} with \`${effectOn(context)}\`.`
  if (!file.has(call.op)) return { advice: adviceFor(contextInOtherFile(file.link, call)) }
  const [node, context] = [file.nodeAt(call.op), lifetimeContextAt(file, call, () => undefined)]
  const statement = node && statementOf(node)
  const isPlain = statement && standsInBlock(statement) && [parentOf(node), parentOf(node).parent].includes(statement)
    && /^(?:ExpressionStatement|VariableDeclaration)$/.test(statement.type)
  const isHidden = /\b(?:private|protected)\s+(?:async\s+)?[\w$]+\s*$/.test(method.file.text.slice(Math.max(0, method.start - 80), method.start))
  if (!isPlain || !context || isHidden) return undefined
  return {
    advice: adviceFor(context),
    // An async one would make unload wait for whatever it waits for.
    isSafe: !method.isAsync && runsOnEachLoad(file.link, call.op, false) && onlyEnds(file.link, stop, leak),
    fix: fixer => addAfter(file, fixer, statement, effectOn(context)),
  }
}

/** Whether the release sets back each flag that guards the acquisition, so that the next load acquires again. */
function resetsGuard(link: Link, { site, way }: Leak, releasing: Set<Frame>): boolean {
  const flags = [site, ...way?.calls ?? []].flatMap(each => flagsGuarding(link, each, frame => isLastingFrame(link, frame)))
  const isReset = (write: Site): boolean => releasing.has(write.frame) && write.op.fn !== site.op.fn
  return flags.length > 0 && flags.every(flag => writesOf(link, flag).some(isReset))
}

export function callOwnRelease(file: OpenFile, leak: Leak): Repair | undefined {
  const releasing = framesAbove(leak.releases.map(({ frame }) => frame), AT_ONCE)
  if (mayNotRepeat(file.link, leak.site.op) && !resetsGuard(file.link, leak, releasing)) return undefined
  const repairs = (leak.way?.calls ?? []).filter(({ how }) => how === 'call').reverse()
    .flatMap(call => keepResult(file, leak, call, releasing) ?? callStop(file, leak, call, releasing) ?? [])
  return repairs.find(({ fix }) => fix) ?? repairs[0]
}
