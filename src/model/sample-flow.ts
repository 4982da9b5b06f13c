// Follows what set-up has read from a service that may be missing, to what it decides and to where it is kept.
import type { Link } from '../package/link.js'
import type { Call, Cell, Frame, Site } from '../package/values.js'
import { alternativesOf, contains, isInvocation, opsOf } from '../summary/ops.js'
import type { Fn, Op, Region } from '../summary/vocabulary.js'
import { absentAfter, MISSING, type Absent } from './absence.js'
import { isOnLivePath } from './liveness.js'
import { placesAt } from './places.js'
import { groupBy, pushTo, question, type Question } from './question.js'
import { fiberSettingUp } from './reach.js'
import { isRegistration, registersAt } from './registering.js'
import { isLogging } from './releases.js'
import { roleOf, type Role } from './roles.js'
import { searchUp } from './search.js'
import { beside, constantAt, directCallsAt, sitesOf, valuesAt } from './sites.js'

/** How many operations one look-up is followed through. */
const MAX_STEPS = 2000
/** How many members, calls and operators may lie between the service and a value that counts as taken from it. */
const MAX_DISTANCE = 6

/** A part of a function, as one frame runs it. */
export interface Stretch {
  frame: Frame
  region: Region
}

export interface Keeping {
  /** The assignment, or the entry of an object, from which later code reads. */
  store: Site
  read: Site
  /** What is kept is the service, and not something that it gave. */
  isService: boolean
}

export interface Fate {
  /** The registrations that are not made while the service is missing. */
  decided: Site[]
  kept: Keeping[]
  /** What is passed over while the service is missing, and what runs only then. */
  skipped: Stretch[]
  fallbacks: Stretch[]
  /** The operations that give the service, or something taken from it, during set-up. */
  carriers: Set<Op>
}

interface Carried extends Site {
  absent: Absent
  distance: number
}

interface Shape {
  /** A pattern gives one value several users. */
  users: Map<Op, Op[]>
  regions: Map<Op | undefined, Region[]>
}

const shapeOf: Question<Fn, Shape> = question({ users: new Map(), regions: new Map() }, (_, { ops }) => {
  const [users, regions] = [new Map<Op, Op[]>(), new Set<Region>()]
  for (const op of ops) {
    for (const part of op.subject ? [op.subject, ...op.operands] : op.operands) pushTo(users, part, op)
    for (let { region } = op; region && !regions.has(region); region = region.parent) regions.add(region)
  }
  return { users, regions: groupBy([...regions].filter(({ kind }) => kind === 'branch' || kind === 'guarded'), ({ test }) => test) }
})

const AT_USE_TIME: ReadonlySet<Role> = new Set(['timer', 'handler', 'listener', 'render', 'unknown', 'outside'])

/** A call by which a frame runs when the plugin is used, long after its set-up. */
export const useTimeCallerOf = searchUp((link, call) => {
  const role = roleOf(link, call)
  const isOffered = role !== 'outside' || call.receiver !== undefined || link.surroundings.isEntry(call.target!.fn.file)
  return AT_USE_TIME.has(role) && isOffered ? 'found' : role === 'now' || role === 'later' ? 'onward' : 'blocked'
})

export function sitesAcross({ frame, region }: Stretch): Site[] {
  return frame.fn.ops.filter(op => contains(region, op)).map(op => ({ frame, op }))
}

/** The cells that an assignment, or an entry of an object or a class, fills. */
export function cellsFilledBy(store: Site): Cell[] {
  const { frame, op } = store
  if (op.kind !== 'entry') return placesAt(store)
  const holders = op.user?.kind === 'object' ? valuesAt(beside(store, op.user)) : frame.self.values
  return holders.flatMap(({ members }) => members?.get(op.key ?? '') ?? [])
}

function readsFrom(link: Link, store: Site): Site[] {
  const { op } = store
  const cells = cellsFilledBy(store)
  const reads = op.kind === 'write' ? op.detail.reads : link.files.flatMap(({ members }) => members.get(op.key ?? '') ?? [])
  return cells.length === 0 ? [] : reads.filter(read => read.fn !== op.fn || read.index > op.index)
    .flatMap(read => sitesOf(link, read)).filter(read => placesAt(read).some(cell => cells.includes(cell)))
}

function isOnlyLogged(op: Op): boolean {
  while (op.user && /^(?:compute|either|get|entry|object)$/.test(op.user.kind)) op = op.user
  return isInvocation(op.user) && op.user.subject !== op && isLogging(op.user)
}

function parametersGiven({ op, target }: Call, operand: Op): Site[] {
  const parameter = target?.fn.parameters[op.operands.indexOf(operand)]?.op
  return parameter?.kind === 'parameter' ? [{ frame: target!, op: parameter }] : []
}

/** `isMissingToo` is asked about the second look-up of `get('a') ?? get('b')`. */
export function fateOf(link: Link, lookUp: Site, isMissingToo: (other: Op) => boolean): Fate {
  const fate: Fate = { decided: [], kept: [], skipped: [], fallbacks: [], carriers: new Set() }
  const [queue, seen] = [[] as Carried[], new Map<Op, Frame[]>()]

  function carry({ frame, op }: Site, absent: Absent, distance: number): void {
    if (distance > MAX_DISTANCE || queue.length >= MAX_STEPS || seen.get(op)?.includes(frame) || !isOnLivePath(link, { frame, op })) return
    pushTo(seen, op, frame)
    fate.carriers.add(op)
    queue.push({ frame, op, absent, distance })
  }

  function branch({ frame, op, absent, distance }: Carried): void {
    for (const region of absent ? shapeOf(link, op.fn).regions.get(op) ?? [] : []) {
      const isFallback = region.when === !!absent!.value
      fate[isFallback ? 'fallbacks' : 'skipped'].push({ frame, region })
      // `if (!service) return false` tells the caller.
      const exit = isFallback ? opsOf(op.fn, 'return').find(each => each.region === region) : undefined
      const answer = exit && constantAt({ frame, op: exit.subject })
      if (answer && !answer.value) giveToCallers(frame, { value: answer.value }, distance + 1)
    }
  }

  function giveToCallers({ callers }: Frame, absent: Absent, distance: number): void {
    for (const call of callers) if (call.how === 'call' && fiberSettingUp(link, call.frame)) carry(call, absent, distance)
  }

  function keep(store: Site, { absent, distance }: Carried): void {
    for (const read of readsFrom(link, store)) {
      // What a function declares is new at each call, so its own reads are no later than the look-up.
      const isLocal = store.op.kind === 'write' && store.op.detail.fn === store.op.fn && read.frame === store.frame
      if (isLocal || fiberSettingUp(link, read.frame)) carry(read, absent, distance)
      if (isLocal || !useTimeCallerOf(link, read.frame) || isOnlyLogged(read.op)) continue
      fate.kept.push({ store, read, isService: distance === 0 })
    }
  }

  function pass(user: Site, carried: Carried): void {
    const { op, absent, distance } = carried
    const { kind, subject } = user.op
    const [left, right] = alternativesOf(user.op)
    const after = absent === MISSING && left === op && isMissingToo(right!) ? MISSING : absentAfter(user, op, absent)
    if (kind === 'write' || (kind === 'entry' && subject === op) || (kind === 'set' && user.op.operands[0] === op)) {
      keep(user, carried)
      if (kind !== 'entry') carry(user, absent, distance)
    } else if (kind === 'return') {
      giveToCallers(user.frame, absent, distance)
    } else if (kind === 'either' || kind === 'await') {
      carry(user, after, distance)
    } else if (kind === 'compute' || (kind === 'get' && subject === op)) {
      carry(user, after, distance + 1)
    } else if (isInvocation(user.op) && subject === op) {
      if (absent && isRegistration(user)) fate.decided.push(user)
      else carry(user, after, distance + 1)
    } else if (isInvocation(user.op)) {
      if (after) carry(user, after, distance + 1)
      for (const parameter of directCallsAt(user).flatMap(call => parametersGiven(call, op))) carry(parameter, absent, distance)
    }
  }

  carry(lookUp, MISSING, 0)
  for (const carried of queue) {
    branch(carried)
    for (const user of shapeOf(link, carried.op.fn).users.get(carried.op) ?? []) pass(beside(carried, user), carried)
  }
  fate.decided.push(...fate.skipped.flatMap(sitesAcross).filter(site => isOnLivePath(link, site) && registersAt(link, site)))
  return fate
}
