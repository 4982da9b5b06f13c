// The state of linking: cells that only grow, and a worklist of the operations that have read one since it last grew.
import { resourceKindOf } from '../cordis/resources.js'
import { DSH_REGISTRATIONS, type Binding } from '../cordis/services.js'
import type { Affected } from '../cordis/versions.js'
import { runsOnly, type CordisVersion } from '../project/cordis-version.js'
import type { Settings } from '../project/settings.js'
import type { Constant, FileSummary, Fn, Op } from '../summary/vocabulary.js'
import {
  createCell, makerPathOf, NONE, union, withEntry, type Call, type Cell, type Class, type Closure, type Fiber, type Foreign, type Frame,
  type How, type Obj, type Site, type Value, type Values, withValue,
} from './values.js'

/** What linking needs to know besides the summaries. */
export interface Surroundings {
  /** Whether a position, such as the first parameter of `apply`, may count as evidence of a context. */
  usesCordis: boolean
  /** The summary of the file that an import leads to, if it is one of the package's. */
  resolve: (file: FileSummary, specifier: string) => FileSummary | undefined
  /** Whether the host may load the file by itself. */
  isEntry: (file: FileSummary) => boolean
  /** Whether the manifest says so. */
  isNamedEntry: (file: FileSummary) => boolean
  /** Whether its code is to be judged, or is only there to be called. */
  isJudged: (file: FileSummary) => boolean
  isTest(file: FileSummary): boolean
  versionOf: (file: FileSummary) => CordisVersion
  settings: Settings
  /** Whether its manifest says that dsh is its host. */
  isForDsh: boolean
  /** Whether its manifest says that it is a plugin, of dsh or of Koishi. */
  isPlugin: boolean
  /** What the package's patch files inject. Undefined where that cannot be known. */
  patchInjects: readonly string[] | undefined
  /** The package's other groups of files, each linked by itself, where `isRelevant` holds for one of its files. */
  neighbours(isRelevant: (file: FileSummary) => boolean): Link[]
}

/** The parts of the engine call each other through this, so that their files need not import each other. */
export interface Engine {
  run(link: Link, frame: Frame): void
  perform(link: Link, call: Call): Values
  escape(link: Link, site: Site, value: Value): void
}

export interface Module {
  frame: Frame
  namespace: Obj
  /** CommonJS's `module`. */
  record: Obj
}

/** How many values of each sort a place may hold. It takes "unknown" for the rest, which bounds the work. */
const LIMITS = { constant: 8, nameless: 4, data: 8, other: 64 }
const MIN_LIMIT = Math.min(...Object.values(LIMITS))
/** How many values a function may work out before it is followed only coarsely. */
const BUDGET = { perFunction: 4000, perOperation: 30 }
/** How many frames may run inside each other before the next has to wait its turn. */
const MAX_NESTING = 50
const NO_CALLS: readonly Call[] = []

function sortOf(value: Value): keyof typeof LIMITS {
  if (value.kind === 'foreign')
    return value.call && !value.key && resourceKindOf(makerPathOf(value.call.callee))
      ? 'other'
      : value.origin === 'global' || value.origin === 'service'
        ? 'data'
        : 'nameless'
  if (value.kind === 'constant') return value.kind
  return value.kind === 'list' || value.kind === 'promise' || (value.kind === 'object' && !value.hasFunctions) ? 'data' : 'other'
}

export function createForeign(origin: Foreign['origin'], path?: string): Foreign {
  return {
    kind: 'foreign', origin, path, context: undefined, holder: undefined, key: undefined, call: undefined, original: undefined, depth: 0,
    children: undefined, type: undefined, fiber: undefined, escapes: undefined, waiters: undefined, members: undefined,
  }
}

export class Link {
  readonly frames = new Map<Fn, Frame[]>()
  readonly modules = new Map<FileSummary, Module>()
  /** Every function and class, in the order in which they were made. */
  readonly definitions: (Closure | Class)[] = []
  /** The calls of anything that is not a function of the package. */
  readonly outwardCalls: Call[] = []
  /** The first call of each plugin, effect and init. */
  readonly bodies: Call[] = []
  /** The assignments to members of foreign values and of contexts. */
  readonly patches = new Map<Value, Site[]>()
  /** The reads from a context of anything but Cordis's own members. A site is listed each time that it runs. */
  readonly contextReads: Site[] = []
  /** What `ctx.root` is, where no `new Context()` is in sight. */
  root: Fiber | undefined
  /** What has an `apply` or a `default`, and so may offer a plugin. */
  readonly offers = new Set<Value>()
  /** What the factories of browser halves return. */
  readonly browserHalves = new Set<Value>()
  /** What the package provides, by the name of the service. */
  readonly provided = new Map<string, Cell>()
  /** The calls for which no callee has been found so far. */
  readonly unresolved: Site[] = []
  /** See `mapPerLink`. */
  readonly maps: (Map<unknown, unknown> | undefined)[] = []
  readonly foreignRoots = new Map<string, Foreign>()
  readonly primitive: Values = [{ kind: 'primitive' }]
  readonly unknown: Foreign = createForeign('given')
  readonly unknowns: Values = [this.unknown]
  readonly undefined: Values
  private readonly constants = new Map<Constant, Values>()
  private queue: Frame[] = []
  private escaping: [Site, Value][] = []
  private nesting = 0

  constructor(readonly files: readonly FileSummary[], readonly surroundings: Surroundings, private readonly engine: Engine) {
    this.undefined = this.constant(undefined)
  }

  /** Whether every Cordis that the operation may run on is one of these. */
  runsOnly({ fn }: Op, affected: Affected): boolean {
    return runsOnly(this.surroundings.versionOf(fn.file), affected)
  }

  /** Whether the manifest names dsh as the host, or the Cordis is dsh's own. */
  runsOnDsh({ fn }: Op): boolean {
    const { isForDsh, versionOf } = this.surroundings
    return isForDsh || versionOf(fn.file).releases.every(each => each.package === '@deepseek-ai/cordis')
  }

  /** dsh runs on Cordis 4 only; on Cordis 3 a service of the same name is another one. */
  bindingOf(op: Op, path: string): Binding | undefined {
    const builtIn = DSH_REGISTRATIONS.get(path)
    return this.surroundings.settings.registrations.get(path) ?? (builtIn && this.runsOnly(op, 'cordis-4') ? builtIn : undefined)
  }

  constant(value: Constant): Values {
    let values = this.constants.get(value)
    if (!values) this.constants.set(value, values = [{ kind: 'constant', value }])
    return values
  }

  /** With no frame, nothing is told when the cell grows. */
  read(frame: Frame | undefined, cell: Cell): Values {
    const { readers } = cell
    const reader = frame?.running
    if (reader && !readers) cell.readers = [reader]
    else if (reader && readers![readers!.length - 1] !== reader) readers!.push(reader)
    return cell.values
  }

  add(site: Site, cell: Cell, values: Values): void {
    const before = cell.values
    if (values === before || values.length === 0) return
    cell.values = this.joined(site, before, values)
    if (cell.values === before) return
    if (cell.escapedAt) this.escape(cell.escapedAt, cell.values.slice(before.length))
    if (cell.readers) for (const { frame, op } of cell.readers) this.enqueue(frame).push(op)
    cell.readers = undefined
  }

  /** The first values, and as many of the second as the limits allow. The very same list if that adds none. */
  joined(site: Site, first: Values, second: Values): Values {
    if (first.length === 0 && second.length <= MIN_LIMIT) return second
    let values = first
    let counts: Record<keyof typeof LIMITS, number> | undefined
    for (const value of second) {
      if (values.includes(value)) continue
      let admitted = value
      if (values.length >= MIN_LIMIT && value.kind !== 'primitive' && value !== this.unknown) {
        if (!counts) {
          counts = { constant: 0, nameless: 0, data: 0, other: 0 }
          for (const each of values) counts[sortOf(each)]++
        }
        const sort = sortOf(value)
        if (counts[sort]++ >= LIMITS[sort]) {
          this.escape(site, [value])
          admitted = sort === 'constant' ? this.primitive[0]! : this.unknown
          if (values.includes(admitted)) continue
        }
      }
      if (values === first) values = withValue(first, admitted)
      else (values as Value[]).push(admitted)
    }
    return values
  }

  /** Notes that code outside the package can reach the values. */
  escape(site: Site, values: Values): void {
    for (const value of values) {
      if (value.kind === 'constant' || value.kind === 'primitive' || value.escapedAt) continue
      if (value.kind === 'foreign' || value.kind === 'disposer') this.engine.escape(this, site, value)
      else this.escaping.push([site, value])
    }
  }

  escapeCell(site: Site, cell: Cell): void {
    if (cell.escapedAt) return
    cell.escapedAt = site
    this.escape(site, cell.values)
  }

  /** The one value of its kind that a site makes, however often it runs. */
  once<V extends Value>({ frame, op }: Site, kind: V['kind'], create: () => V): V {
    const made = frame.made[op.index]
    if (made) for (const value of made) if (value.kind === kind) return value as V
    const value = create()
    // Making it may have made another at this site.
    frame.made[op.index] = withEntry(frame.made[op.index], value)
    return value
  }

  /** Finds or makes the record of a call. It is not performed yet. */
  callAt({ frame, op }: Site, how: How, callee: Value, receiver: Value | undefined, args: Values[], via?: Call): Call {
    const calls = frame.callsAt[op.index]
    for (const call of calls ?? NO_CALLS) {
      if (call.callee !== callee || call.how !== how || call.receiver !== receiver || call.via !== via) continue
      // In `timers.forEach(clearInterval)`, one call stands for each list that `timers` may be.
      const isShared = callee.kind === 'foreign' && (how === 'iterate' || how === 'then')
      call.args = isShared ? args.map((values, index) => union(call.args[index] ?? NONE, values)) : args
      return call
    }
    const call: Call = {
      frame,
      op,
      how,
      callee,
      receiver,
      args,
      via,
      fiber: undefined,
      key: undefined,
      target: undefined,
      result: undefined,
    }
    frame.callsAt[op.index] = withEntry(calls, call)
    frame.calls.push(call)
    if (callee.kind !== 'closure' && callee.kind !== 'class' && callee.kind !== 'bound') this.outwardCalls.push(call)
    return call
  }

  perform(call: Call): Values {
    return this.engine.perform(this, call)
  }

  createFrame(fn: Fn, closure: Closure | undefined, isInPlugin: boolean): Frame {
    const frames = this.frames.get(fn)
    const frame: Frame = {
      fn,
      closure,
      outer: closure?.site.frame,
      values: new Array<Values>(fn.ops.length).fill(NONE),
      variables: new Array<Cell | undefined>(fn.variables.length),
      args: [],
      self: createCell(),
      result: createCell(),
      output: undefined,
      callers: [],
      calls: [],
      callsAt: [],
      made: [],
      budget: frames?.[0]!.budget ?? { left: BUDGET.perFunction + BUDGET.perOperation * fn.ops.length },
      hasRun: false,
      running: undefined,
      stale: undefined,
      isInPlugin,
    }
    if (frames) frames.push(frame)
    else this.frames.set(fn, [frame])
    return frame
  }

  /** Runs a new frame before its caller goes on, which spares the caller a second run. */
  start(frame: Frame): void {
    if (this.nesting >= MAX_NESTING) return void this.enqueue(frame)
    this.nesting++
    this.engine.run(this, frame)
    this.nesting--
  }

  /** Gives the list of the frame's operations that are to run again. */
  enqueue(frame: Frame): Op[] {
    if (!frame.stale) this.queue.push(frame)
    return frame.stale ??= []
  }

  /** Runs until no cell grows any more. */
  settle(): void {
    while (this.queue.length > 0 || this.escaping.length > 0) {
      const [frames, escaping] = [this.queue, this.escaping]
      this.queue = []
      this.escaping = []
      for (const frame of frames) this.engine.run(this, frame)
      for (const [site, value] of escaping) if (!value.escapedAt) this.engine.escape(this, site, value)
    }
  }
}
