// The resources that a cleanup releases, each with the places at which Cordis is given those cleanups.
import { TIMEOUT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import type { Call, Fiber, Frame, Site } from '../package/values.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { handoversOf, type Handover } from './bodies.js'
import { courseOf } from './courses.js'
import { libraryAcquisitionsOf } from './library-handles.js'
import { question, type Question } from './question.js'
import { wayTo, type Way } from './reach.js'
import { roleOf } from './roles.js'
import { beside, callsAt, closuresIn, valuesAt } from './sites.js'
import { isHarmlessTimeout, stopsOfLoop } from './timeouts.js'
import { useOf } from './uses.js'

export interface Owner {
  /** Cordis's call of the cleanup. */
  cleanup: Call
  /** From here on Cordis has it: a `return`, a `yield`, or the call of `ctx.effect` or `ctx.on('dispose')`. */
  site: Site
  /** Set where the body that acquires also hands over. */
  handover: Handover | undefined
}

export interface Holding extends Acquisition {
  noun: string
  way: Way
  owners: Owner[]
}

/** Undefined where a library is given a function that leads here, and may call it at any time. */
function cleanupsRunning(link: Link, releases: Site[]): Call[] | undefined {
  const cleanups: Call[] = []
  const frames = new Set<Frame>()
  const steps = [...releases]
  for (const step of steps) {
    const [how, role] = 'how' in step ? [step.how, roleOf(link, step as Call)] : ['call', 'now']
    if (how === 'cleanup') cleanups.push(step as Call)
    if (how === 'callback' && role === 'unknown') return undefined
    if ((role === 'now' || role === 'later' || role === 'timer') && !frames.has(step.frame)) {
      frames.add(step.frame)
      steps.push(...step.frame.callers)
    }
  }
  return cleanups
}

/** Undefined where the way by which Cordis gets the cleanup is out of sight. */
function ownerOf(link: Link, cleanup: Call, course: Site[]): Owner | undefined {
  const bodies = callsAt(cleanup).flatMap(({ how, target, fiber }) =>
    (how === 'effect' || how === 'mount') && target && fiber === cleanup.fiber ? [{ how, target }] : [])
  const [effect] = bodies.filter(({ how }) => how === 'effect')
  // Cordis 3 refuses such an effect.
  if (effect && (effect.target.fn.isAsync || effect.target.fn.isGenerator) && link.runsOnly(cleanup.op, 'cordis-3')) return undefined
  if (bodies.length === 0 || (effect && !course.some(({ frame }) => frame === effect.target)))
    return { cleanup, site: beside(cleanup, cleanup.op), handover: undefined }
  const handovers = bodies.flatMap(({ target }) => handoversOf(link, target).map(handover => ({ target, handover })))
    .filter(({ handover }) => [...valuesAt(handover), ...closuresIn(valuesAt(handover))].includes(cleanup.callee))
  const found = handovers.find(({ handover }) => handover.step.kind === 'yield') ?? handovers.at(-1)
  if (!found) return undefined
  const { target, handover } = found
  return {
    cleanup,
    handover,
    site: handover.step.kind === 'yield' ? beside(handover, handover.step) : { frame: target, op: handover.position },
  }
}

/** A timeout may matter where set-up starts it, or where it starts the next. One that bounds a wait goes with that wait. */
function isFleeting(link: Link, { kind, call, site }: Acquisition, way: Way): boolean {
  if (kind !== TIMEOUT) return false
  return site.frame.callers.some(({ how, op }) => how === 'iterate' && op.kind === 'new')
    || ((!way.isSetUp || isHarmlessTimeout(call!)) && !stopsOfLoop(link, call!))
}

function isBoundByUsing({ call }: Acquisition): boolean {
  const use = call && useOf(call.op.user?.kind === 'await' ? call.op.user : call.op)
  return use?.kind === 'variable' && use.user.key!.endsWith('using')
}

function holdingOf(link: Link, acquisition: Acquisition): Holding[] {
  const { site, releases, kind, sort } = acquisition
  const cleanups = cleanupsRunning(link, releases)
  if (!cleanups?.length || link.surroundings.isTest(site.op.fn.file) || isBoundByUsing(acquisition)) return []
  const way = wayTo(link, site)
  if (!way || isFleeting(link, acquisition, way)) return []
  const course = courseOf(link, site)
  const owners = cleanups.map(cleanup => ownerOf(link, cleanup, course))
  const noun = kind?.noun ?? (sort === 'handle' ? 'resource' : sort)
  return owners.every(owner => owner !== undefined) ? [{ ...acquisition, noun, way, owners }] : []
}

/** No resource is both here and among the leaks, which nothing releases on unload. */
export const holdingsOf: Question<void, Holding[]> = question([], link =>
  [...acquisitionsOf(link), ...libraryAcquisitionsOf(link)].flatMap(each => holdingOf(link, each)))

/** The release, and each call on a way to it that goes on at once or with a promise. */
export function waysToRelease(link: Link, { releases }: Acquisition): Site[] {
  const followsOn = (step: Site): boolean => !('how' in step) || ['now', 'later'].includes(roleOf(link, step as Call))
  const steps = new Set(releases.filter(followsOn))
  for (const { frame } of steps) for (const call of frame.callers.filter(followsOn)) steps.add(call)
  return [...steps]
}

/** The Fiber whose unload releases it, if there is only one. */
export function fiberReleasing({ owners }: Holding): Fiber | undefined {
  const [fiber, ...others] = new Set(owners.map(({ cleanup }) => cleanup.fiber))
  return others.length === 0 ? fiber : undefined
}
