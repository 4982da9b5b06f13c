// Tells a `finally` or a `using` that is meant for unload from one that is meant for set-up.
import { ADDS_LISTENER, soundsLikeRelease } from '../cordis/platform.js'
import { resourceKindOf, TIMEOUT } from '../cordis/resources.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import {
  identityOf, isNullish, isPrimitive, makerPathOf, platformPathOf, type Call, type Frame, type Site, type Value,
} from '../package/values.js'
import { calleeNameOf, contains, nameOf, opsOf, partsOf, receiverOf, regionsOf, rootOf } from '../summary/ops.js'
import type { Attempt, Op, Region, Variable, Write } from '../summary/vocabulary.js'
import { methodCallsOn } from './foreign-calls.js'
import { writesOf } from './reach.js'
import { isAction, isLogging, isSameReference, onlyAsksFor, subjectsOf } from './releases.js'
import { roleOf } from './roles.js'
import { AT_ONCE, framesFrom } from './search.js'
import { truthAfter, valuesAfter, type SetUp } from './set-up-state.js'
import { beside, callsAt, closuresIn, platformCalleeAt, presentAt, sitesIn, valuesAt } from './sites.js'
import { useOf } from './uses.js'

/** These tell someone that set-up is over. */
const SIGNALS = /^(?:resolve|reject|emit)$/
/** What is held to keep others out, or to measure, while something is done. */
const BRACKETS_WORK = /^(?:release\w*|unlock\w*|end|\w*(?:[lL]ock|[mM]utex|[sS]pan))$/
const MEASURES = /^(?:performance\.|process\.std(?:out|err)\.write$)/
const READS_PATH = /^fs(?:\/promises)?\.(?:read|cp|copy)/
const MAX_HELPERS = 4

/** A part of a generator, with all that it runs at once. */
interface Stretch {
  sites: Site[]
  has(site: Site): boolean
}

function stretchOf(frame: Frame, isInside: (op: Op) => boolean): Stretch {
  const own = frame.fn.ops.filter(isInside).map(op => ({ frame, op }))
  const frames = framesFrom(
    own.flatMap(site => callsAt(site)).flatMap(({ how, target }) => (target && AT_ONCE.includes(how) ? [target] : [])),
    AT_ONCE,
  )
  return {
    sites: [...own, ...[...frames].flatMap(each => each.fn.ops.map(op => ({ frame: each, op })))],
    has: site => site.frame === frame ? isInside(site.op) : frames.has(site.frame),
  }
}

/** The `try` clears the variable or empties the list, so only a failure leaves something to release. */
function isGivenUp(link: Link, tried: Stretch, site: Site): boolean {
  const emptied = tried.sites.flatMap(each => {
    const list =
      receiverOf(each.op, 'splice', 'clear') ?? (each.op.kind === 'set' && each.op.key === 'length' ? each.op.subject : undefined)
    return list ? valuesAt(beside(each, list)) : []
  })
  const isCleared = (write: Site): boolean =>
    tried.has(write) && valuesAt(write).every(value => isNullish(value) || (value.kind === 'list' && value.site.op === write.op.subject))
  return partsOf(site.op)
    .map(op => beside(site, op))
    .some(
      part =>
        valuesAt(part).some(value => emptied.includes(value))
        || writesOf(link, part).some(write => write.op.key !== 'let' && isCleared(write)),
    )
}

/** Whether a test is sure to come out as `when`, or only asks whether there is something for `step` to release. */
function holdsAfterSuccess(setUp: SetUp, site: Site, when: boolean, step: Op): boolean {
  const { op } = site
  const truth = truthAfter(setUp, site)
  if (truth !== undefined) return truth === when
  if (op.kind === 'compute' && op.key === '!') return holdsAfterSuccess(setUp, beside(site, op.operands[0]!), !when, step)
  if (op.kind === 'either' && op.key === (when ? '&&' : '||'))
    return op.operands.every(each => holdsAfterSuccess(setUp, beside(site, each), when, step))
  if (platformCalleeAt(site) === 'fs.existsSync') return when && subjectsOf(step).some(subject => isSameReference(subject, op.operands[0]!))
  return when && onlyAsksFor(site, op, step)
}

/** Whether the other arm of a branch acts on the same thing. */
function isInBothArms(step: Op, { test, when }: Region): boolean {
  const subject = receiverOf(step) ?? step.operands[0]
  return !!subject && opsOf(step.fn, 'call').some(other => other.region?.test === test && other.region!.when === !when
    && !isLogging(other) && subjectsOf(other).some(each => isSameReference(each, subject)) && soundsLikeRelease(calleeNameOf(other)))
}

/** A release whose promise is kept, as in `closing ??= file.close()`, is one all the same. */
function isStep(op: Op): boolean {
  return isAction(op) || (['variable', 'field'].includes(useOf(op).kind) && soundsLikeRelease(calleeNameOf(op)))
}

function isForSetUp(frame: Frame, { block }: Attempt, site: Site): boolean {
  const endsDeadline = platformCalleeAt(site) === 'clearTimeout' && opsOf(frame.fn, 'await').some(op => contains(block!, op))
  return endsDeadline || isLogging(site.op) || MEASURES.test(platformCalleeAt(site)) || SIGNALS.test(calleeNameOf(site.op))
}

/** The calls out of the package that part of a function makes whenever the `try` has succeeded. */
function releasesIn(link: Link, frame: Frame, attempt: Attempt, inner: Frame, part: Region | undefined, depth = 0): Site[] {
  const tried = stretchOf(frame, op => contains(attempt.block!, op))
  const setUp = { link, frame, attempt }
  const outside = new Set(part ? regionsOf({ region: part }) : [])
  const runs = (site: Site): boolean => !isGivenUp(link, tried, site) && regionsOf(site.op).every(region => {
    const { kind, test, when } = region
    if (outside.has(region) || kind === 'try' || kind === 'finally') return true
    if (!test || kind === 'case' || isGivenUp(link, tried, beside(site, test))) return false
    if (when === undefined || holdsAfterSuccess(setUp, beside(site, test), when, site.op)) return true
    return truthAfter(setUp, beside(site, test)) === undefined && soundsLikeRelease(calleeNameOf(site.op)) && isInBothArms(site.op, region)
  })
  return sitesIn(inner, 'call')
    .filter(site => (!part || contains(part, site.op)) && isStep(site.op) && !isForSetUp(frame, attempt, site) && runs(site))
    .flatMap(site => {
      const helpers = callsAt(site).flatMap(({ how, target }) => (target && AT_ONCE.includes(how) ? [target] : []))
      // The `try` may have put another function in the variable.
      const current = site.op.subject.kind === 'read' ? closuresIn(valuesAfter(setUp, beside(site, site.op.subject))) : []
      return helpers.length === 0 || depth >= MAX_HELPERS
        ? [site]
        : helpers.filter(({ closure }) => current.length === 0 || current.includes(closure!))
            .flatMap(helper => releasesIn(link, frame, attempt, helper, undefined, depth + 1))
    })
}

/** `target.method = original`, after the function has replaced it. A flag that is set to `true` or `false` is bookkeeping. */
function restoresPatch({ fn }: Frame, finalizer: Region): boolean {
  const stores = opsOf(fn, 'set', 'delete')
  return stores.some(
    op =>
      contains(finalizer, op)
      && op.region === finalizer
      && !(op.operands[0]?.kind === 'literal' && op.operands[0].detail != null)
      && stores.some(change => change.end <= finalizer.start && change.key === op.key && isSameReference(change.subject, op.subject)),
  )
}

function isActive(value: Value): boolean {
  const kind = value.kind === 'foreign' ? resourceKindOf(platformPathOf(value.call?.callee) ?? '') : undefined
  return value.kind === 'foreign' ? !!kind?.isActive && kind !== TIMEOUT : 'fiber' in value
}

function stemsFrom(value: Value | undefined, subjects: Set<Value>, depth = 0): boolean {
  if (!value || depth > 2 * MAX_HELPERS) return false
  return subjects.has(identityOf(value)) || (value.kind === 'foreign' && stemsFrom(value.holder ?? value.call?.callee, subjects, depth + 1))
}

/** The variables that hold the subject, or a path or a name made from it. */
function variablesFrom(frame: Frame, subjects: Set<Value>): Set<Variable> {
  const variables = new Set<Variable>()
  for (const write of opsOf(frame.fn, 'write')) {
    const isMadeFrom = (write.subject.kind === 'compute' || /^path\./.test(platformCalleeAt({ frame, op: write.subject })))
      && partsOf(write.subject).some(op => valuesAt({ frame, op }).some(value => subjects.has(identityOf(value))))
    if (isMadeFrom) variables.add(write.detail)
  }
  return variables
}

/** Whether set-up alone needs what is released: it does its work with it, and leaves nothing behind that has it. */
function isOnlyForSetUp(link: Link, frame: Frame, values: Value[], setUp: Stretch, names: string[]): boolean {
  // A file that is known by its name alone counts where set-up reads it.
  const read = setUp.sites.filter(site => READS_PATH.test(platformCalleeAt(site))).flatMap(site => callsAt(site)[0]!.args[0] ?? [])
  const subjects = new Set(
    values.filter(value => !isPrimitive(value) || (value.kind === 'constant' && read.includes(value))).map(identityOf),
  )
  // So does an object that set-up makes, and keeps the subject in.
  const stores = setUp.sites.filter(site => site.op.kind === 'set' && valuesAt(site).some(value => subjects.has(identityOf(value))))
  const holders = stores.flatMap(site => valuesAt(beside(site, site.op.subject!)))
  for (const holder of holders) subjects.add(holder)
  if (subjects.size === 0 || [...subjects].some(isActive)) return false
  const now = framesFrom([frame], AT_ONCE)
  const later = [...framesFrom([...((frame.callers[0]?.frame.fn.isGenerator ?? false) ? [frame.callers[0]!.frame] : []), frame])].filter(
    each => !now.has(each),
  )
  const variables = variablesFrom(frame, subjects)
  const touches = ({ callee, args }: Call): boolean =>
    stemsFrom(callee, subjects) || args.flat().some(value => subjects.has(identityOf(value)))
  const isUsedLater = later.some(each => each.calls.some(touches) || each.fn.ops.some(op => (op.kind === 'read' && variables.has(op.detail))
    || each.values[op.index]!.some(value => subjects.has(identityOf(value)))))
  const calls = setUp.sites.flatMap(site => callsAt(site))
  const uses = calls.filter(
    call =>
      call.how === 'call'
      && (touches(call)
        || (!!call.receiver && subjects.has(call.receiver))
        || call.op.operands
          .flatMap(partsOf)
          .some(
            op =>
              (op.kind === 'read' && variables.has(op.detail)) || valuesAt(beside(call, op)).some(value => subjects.has(identityOf(value))),
          )),
  )
  const keepsIt = ({ callee, op, result }: Call): boolean =>
    callee.kind === 'method' || !!serviceBehind(callee) || ADDS_LISTENER.test(calleeNameOf(op)) || op.user?.kind === 'yield'
    || (!!result && isActive(result))
  // The field of any other object is there for the other methods.
  const isStored = holders.some(holder => holder.kind !== 'object' || !setUp.has(holder.site))
  const servesOthers = [...subjects].some(subject => subject.kind === 'foreign' && !!resourceKindOf(makerPathOf(subject.call?.callee))
    && methodCallsOn(link, subject).some(call => !now.has(call.frame) && call.op.fn.form === 'method'
      && !soundsLikeRelease(calleeNameOf(call.op))))
  if (isUsedLater || isStored || servesOthers || uses.some(keepsIt)) return false
  const isMaker = (call: Call): boolean => valuesAt(call).some(value => subjects.has(identityOf(value)))
  const doesWork = calls.some(
    call => call.how === 'call' && !isMaker(call) && !keepsIt(call) && !isLogging(call.op) && call.op.user?.kind !== 'call',
  )
  // A list that is only given names marks what is under way.
  const isMark = (value: Value): boolean => value.kind === 'list' && !!value.fills && value.elements.values.every(isPrimitive)
  return [...subjects].every(isMark) || uses.some(call => !isMaker(call)) || (doesWork && names.some(name => BRACKETS_WORK.test(name)))
}

/** Whether the `finally` of a generator's `try` releases, whenever set-up succeeds, something that is meant to stay. */
export function holdsCleanup(link: Link, frame: Frame, attempt: Attempt): boolean {
  const finalizer = attempt.finalizer!
  const setUp = stretchOf(frame, op => op.end <= finalizer.start)
  const written = sitesIn(frame, 'call').filter(({ op }) => contains(finalizer, op))
  const subjectsAt = (site: Site): Value[] =>
    subjectsOf(site.op)
      .filter(op => op.kind !== 'object' && op.kind !== 'this')
      .flatMap(op => presentAt(beside(site, op)))
      .filter(value =>
        value.kind === 'foreign'
          ? value.origin === 'result' && value.key === undefined
          : value.kind !== 'closure' || value.site.frame.closure,
      )
  const names = written.flatMap(({ op }) => [calleeNameOf(op), nameOf(rootOf(op.subject)) ?? ''])
  return restoresPatch(frame, finalizer) || releasesIn(link, frame, attempt, frame, finalizer)
    .some(release => !isOnlyForSetUp(link, frame, [release, ...release.frame === frame ? [] : written].flatMap(subjectsAt), setUp, names))
}

/** The handles that a DisposableStack is given, or that the functions which it is given release. */
function stackedOn(link: Link, stacks: Value[]): Value[] {
  const calls = stacks.flatMap(stack => methodCallsOn(link, stack)).filter(({ op }) => receiverOf(op, 'use', 'adopt', 'defer'))
  const deferred = calls.flatMap(callsAt).flatMap(({ how, target }) => how === 'callback' && target ? target.calls : [])
  return [...calls.flatMap(({ args }) => args[0] ?? []), ...deferred.flatMap(({ receiver, args }) => [receiver ?? [], ...args].flat())]
    .filter(value => value.kind === 'foreign' && !value.key && resourceKindOf(makerPathOf(value.call?.callee)))
}

/** Whether a `using` releases, when set-up ends, something that is meant to stay. */
export function releasesEarly(link: Link, frame: Frame, declaration: Write): boolean {
  const { detail: variable } = declaration
  // `stack.move()` leaves nothing to release once set-up has succeeded.
  if (variable.reads.some(({ user }) => user?.key === 'move')) return false
  const [own, setUp] = [[...presentAt({ frame, op: declaration })], stretchOf(frame, () => true)]
  const later = framesFrom(setUp.sites.flatMap(callsAt).flatMap(call => roleOf(link, call) === 'handler' ? call.target ?? [] : []))
  const isUsedLater = (handle: Value): boolean => [...later].some(each => each.values.some(values => values.includes(handle)))
  return !isOnlyForSetUp(link, frame, own, setUp, [variable.name]) || stackedOn(link, own).some(isUsedLater)
}
