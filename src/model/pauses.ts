// Where code pauses before it uses something, and does not ask afterwards whether unload has come meanwhile.
import { TIMERS } from '../cordis/api.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import { identityOf, isPrimitive, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { areExclusive, calleeNameOf, callOf, contains, opsOf, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op, Region } from '../summary/vocabulary.js'
import type { Closing } from './closings.js'
import { assignedAt, placesAt } from './places.js'
import { question, type Question } from './question.js'
import { INLINE } from './search.js'
import { isContinuation } from './sequence.js'
import { suspends } from './shapes.js'
import { beside, callsAt, directCallsAt, isCordisCall, sitesIn, sourceOf, targetsAt, valuesAt } from './sites.js'
import { isDropped } from './uses.js'

/** What some cleanups change, and so what other code can tell them by. */
export interface Signs {
  /** The cells that they assign, and the collections that they empty. */
  changed: Set<object>
  aborts: boolean
}

export interface Pause {
  /** The `await`, or the call that is given the rest as a callback. */
  site: Site
  use: Site
}

const EMPTIES = ['clear', 'delete', 'splice', 'pop', 'shift']
const TELLS_OF_UNLOAD = /^(?:aborted|isActive|uid)$/
const TELLS_OF_HANDLE = /^(?:is|has)[A-Z]/

export function signsOf(frames: Iterable<Frame>): Signs {
  const sites = [...frames].flatMap(frame => sitesIn(frame, 'write', 'set', 'call'))
  const changedBy = (site: Site): readonly object[] => {
    const { op } = site
    if (op.kind === 'write') return op.detail.fn === op.fn ? [] : placesAt(site)
    const holder = op.kind === 'set' ? op.subject : receiverOf(op, ...EMPTIES)
    return [...placesAt(site), ...holder ? valuesAt(beside(site, holder)).filter(({ kind }) => kind === 'list') : []]
  }
  return { changed: new Set(sites.flatMap(changedBy)), aborts: sites.some(({ op }) => calleeNameOf(op) === 'abort') }
}

function carriesSignal(value: Value): boolean {
  if (value.kind === 'foreign') return value.key === 'signal' || (value.call?.callee.kind === 'foreign' && value.call.callee.key === 'any')
  return value.kind === 'object' && value.form === 'literal' && !!value.members!.get('signal')?.values.some(each => !isPrimitive(each))
}

/** The operations whose results decide a branch or a `?.`. */
const testsIn: Question<Fn, Set<Op | undefined>> = question(new Set(), (_, { ops }) => new Set(ops.map(op =>
  op.kind === 'test' || (op.kind === 'get' && op.detail) ? op.subject : op.region?.kind === 'branch' ? op.region.test : undefined)))

/** Judges the uses of one closed thing. What it learns of a frame holds for all of them. */
export class PauseFinder {
  /** For each frame, its pauses (true) and the places at which it looks again (false), in order. */
  private readonly marks = new Map<Frame, [Op, boolean][]>()
  private readonly left = new Set<Frame>()

  constructor(
    private readonly link: Link,
    private readonly closing: Closing,
    private readonly signs: Signs,
    /** Whether a callback that is no continuation, such as a timer's, comes after a pause all the same. */
    private readonly isDelayed: (call: Call) => boolean = () => false,
    /** Whether the close comes so soon that even waiting for a settled promise is too long. */
    private readonly isImminent = false,
  ) {}

  /** The last pause on each way to a use, and the frames from whose very start it is reached. No frame is left twice. */
  search(use: Site, isOnWay: (call: Call) => boolean): { pauses: Pause[], entered: Frame[] } {
    const [pauses, entered, sites]: [Pause[], Frame[], Site[]] = [[], [], [use]]
    for (const site of sites) {
      const mark = this.markBefore(site)
      if (mark?.[1]) pauses.push({ site: beside(site, mark[0]), use })
      if (mark || this.left.has(site.frame)) continue
      this.left.add(site.frame)
      entered.push(site.frame)
      for (const call of site.frame.callers.filter(isOnWay)) {
        if (INLINE.includes(call.how)) sites.push(call)
        else if (isContinuation(this.link, call) ? !this.isCutShort(call, call.target) : this.isDelayed(call))
          pauses.push({ site: call, use })
      }
    }
    return { pauses, entered }
  }

  private markBefore({ frame, op }: Site): [Op, boolean] | undefined {
    const marks = this.marksOf(frame)
    const before = marks.findLast(([each]) => each.index < op.index && !areExclusive(each, op))
    // A wait that unload cuts short ends in the `finally` around it.
    const isAround = ({ kind, attempt }: Region): boolean => kind === 'finally' && contains(attempt!.block!, before![0])
    if (before?.[0].kind === 'await' && regionsOf(op).some(isAround)) return [before[0], true]
    // With nothing between the top of a loop and the use, the end of the last round comes before it too.
    for (const loop of regionsOf(op).filter(region => region.kind === 'loop' && !(before && regionsOf(before[0]).includes(region)))) {
      const goesRound = (each: Op): boolean => regionsOf(each).includes(loop)
        && !regionsOf(each).some(region => contains(loop, region) && (region.exit === 'return' || region.exit === 'throw'))
      const last = marks.findLast(([each]) => each.index > op.index && goesRound(each))
      if (last?.[1]) return last
    }
    return before
  }

  private marksOf(frame: Frame): [Op, boolean][] {
    if (this.marks.has(frame)) return this.marks.get(frame)!
    this.marks.set(frame, [])
    const tests = testsIn(this.link, frame.fn)
    const marks: [Op, boolean][] = []
    for (const op of frame.fn.ops) {
      const site = { frame, op: op.kind === 'await' ? op.subject : op }
      if (op.kind === 'await' ? this.pauses(site) : (tests.has(op) && this.asks(site)) || this.looksAgain(site))
        marks.push([op, op.kind === 'await' && !this.isCutShort(site)])
    }
    this.marks.set(frame, marks)
    return marks
  }

  private pauses(site: Site): boolean {
    const values = valuesAt(site)
    const isReady = (value: Value): boolean =>
      isPrimitive(value) || (value.kind === 'promise' && !!value.frame && !suspends(this.link, value.frame))
    return this.isImminent || values.length === 0 || !values.every(isReady)
  }

  private isHandle(site: Site): boolean {
    return valuesAt(site).some(value => identityOf(value) === this.closing.handle)
  }

  /** Whether the value of an expression depends on whether the cleanup has run. */
  private asks(site: Site, depth = 0): boolean {
    const { op } = site
    if (op.kind === 'await' || depth > 8) return false
    const isDereferenced = op.user?.kind === 'get' && !op.user.detail
    if (!isDereferenced && placesAt(site).some(place => this.signs.changed.has(place))) return true
    if (valuesAt(site).some(value => this.signs.changed.has(value))) return true
    if (op.kind === 'get') {
      const isStatus = (!callOf(op) || TELLS_OF_HANDLE.test(op.key ?? '')) && this.isHandle(beside(site, op.subject))
      if (isStatus || TELLS_OF_UNLOAD.test(op.key ?? '') || (op.key === 'state' && valuesAt(beside(site, op.subject))[0]?.kind === 'fiber'))
        return true
    }
    const source = op.kind === 'read' && op.detail.fn === op.fn && op.detail.kind !== 'parameter' ? sourceOf(site) : site
    const parts = source === site ? [...op.subject ? [op.subject] : [], ...op.operands].map(part => beside(site, part)) : [source]
    const results = targetsAt(site).filter(({ fn }) => !fn.isAsync).flatMap(frame => sitesIn(frame, 'return'))
    return [...parts, ...results].some(part => this.asks(part, depth + 1))
  }

  /** A check that throws, a helper that checks, a step through a collection that is emptied, or a new handle. */
  private looksAgain(site: Site): boolean {
    const { op } = site
    if (op.kind === 'element') return valuesAt(beside(site, op.subject)).some(value => this.signs.changed.has(value))
    if (op.kind === 'write' || op.kind === 'set') {
      const value = assignedAt(site)
      return (
        placesAt(site).some(place => place === this.closing.subject)
        || (!['read', 'get', 'parameter', 'element'].includes(value.op.kind) && this.isHandle(value))
      )
    }
    if (op.kind !== 'call' && op.kind !== 'new' && op.kind !== 'get') return false
    if (calleeNameOf(op) === 'throwIfAborted' || calleeNameOf(op) === 'assertActive') return true
    const list = receiverOf(op)
    if (list && valuesAt(beside(site, list)).some(value => this.signs.changed.has(value)))
      return !isDropped(op) || calleeNameOf(op) === 'forEach'
    return targetsAt(site).some(
      frame =>
        !frame.fn.isAsync
        && this.marksOf(frame).length > 0
        && (opsOf(frame.fn, 'throw').length > 0
          || this.isHandle(site)
          || opsOf(frame.fn, 'call').some(each => calleeNameOf(each) === 'throwIfAborted')),
    )
  }

  /** Whether what is waited for fails on unload, or has looked again by the time it ends. */
  private isCutShort(site: Site, except?: Frame): boolean {
    const { op } = site
    if (op.kind === 'element' && this.isHandle(beside(site, op.subject))) return true
    const source = op.kind === 'read' ? sourceOf(site) : site
    const chained = receiverOf(source.op, ...THEN)
    // The callback of a `then` follows what the chain has done so far, and not itself.
    return partsOf(except && chained ? chained : source.op)
      .map(part => beside(source, part))
      .some(
        part =>
          directCallsAt(part).some(
            call =>
              isCordisCall(call, ...TIMERS)
              || /^(?:sleep|timer\.\w+)$/.test(call.callee.kind === 'foreign' && call.callee.context ? (call.callee.path ?? '') : '')
              || (this.signs.aborts && call.args.flat().some(carriesSignal)),
          ) || callsAt(part).some(({ how, target }) => target && target !== except && how !== 'callback' && this.endsLooking(target)),
      )
  }

  private readonly ends = new Map<Frame, boolean>()

  private endsLooking(frame: Frame): boolean {
    if (this.ends.has(frame)) return this.ends.get(frame)!
    this.ends.set(frame, false)
    const last = this.marksOf(frame).at(-1)
    const returns = sitesIn(frame, 'return').filter(({ op }) => op.subject.kind !== 'await' && op.subject.index > (last?.[0].index ?? -1))
      .map(site => beside(site, site.op.subject))
    const isPending = (site: Site): boolean => site.op.kind !== 'literal' && valuesAt(site).some(({ kind }) => kind === 'promise')
    const looks =
      returns.some(site => this.isCutShort(site))
      || (!!last
        && !last[1]
        && !returns.some(isPending)
        && (opsOf(frame.fn, 'await').length > 0 || frame.callers.some(({ how }) => how === 'then')))
    this.ends.set(frame, looks)
    return looks
  }
}
