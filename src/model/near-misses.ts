// Cleanups that unload does run, that are plainly meant to end a leak, and that miss it by a detail.
import { REMOVES_LISTENER } from '../cordis/platform.js'
import { lineageOf } from '../package/frames.js'
import type { Link } from '../package/link.js'
import type { Call } from '../package/values.js'
import { calleeNameOf } from '../summary/ops.js'
import { addsListener, emitterOf, isGivenNewFunction } from './emitters.js'
import { labelOf, placeOf } from './labels.js'
import type { Leak } from './leaks.js'
import { question, type Question } from './question.js'
import { isReachedByUnload } from './reach.js'
import { closuresIn, stringOf } from './sites.js'

const removalsOnUnload: Question<void, Call[]> = question([], link =>
  link.outwardCalls.filter(call => REMOVES_LISTENER.test(calleeNameOf(call.op)) && isReachedByUnload(link, call)))

const eventsListenedTo: Question<void, Set<string | undefined>> = question(new Set(), link =>
  new Set(link.outwardCalls.filter(addsListener).map(({ args }) => stringOf(args[0]))))

function missedListener(link: Link, addition: Call): string | undefined {
  const [event, listeners = []] = addition.args
  const removals = removalsOnUnload(link).filter(removal => emitterOf(removal) === emitterOf(addition))
  const name = ({ op }: Call): string => `\`${labelOf(op)}\` (${placeOf(op, addition.op)})`
  const ofEvent = removals.find(each => stringOf(event) && stringOf(each.args[0]) === stringOf(event) && isGivenNewFunction(each))
  if (ofEvent) return `${name(ofEvent)} removes nothing, as each \`bind\` or arrow makes a new function. `
  const ofListener = removals.find(({ args }) => args[1]?.some(listener => listeners.includes(listener)))
  const other = stringOf(ofListener?.args[0])
  return other && stringOf(event) && !eventsListenedTo(link).has(other) ? `${name(ofListener!)} takes it off another event. ` : undefined
}

/** A sentence on the removal that was meant for a leaked listener, or nothing. */
export function missedRemovalOf(link: Link, { sort, call }: Leak): string {
  return (sort === 'listener' && missedListener(link, call!)) || ''
}

/** What to do where unload calls a subclass's method in place of the one that releases. */
export function skippedSuperOf(link: Link, { releases, site }: Leak): string | undefined {
  const heirs = site.frame.self.values.flatMap(self => self.kind === 'object' && self.class ? lineageOf(self.class) : [])
  for (const { frame: { closure, fn } } of releases) {
    const [home, name = ''] = [closure?.home, fn.name]
    const override = home && heirs.slice(0, Math.max(0, heirs.indexOf(home)))
      .flatMap(({ prototype }) => closuresIn(prototype.members!.get(name)?.values))
      .find(({ frames }) => frames.some(frame => isReachedByUnload(link, { frame, op: frame.fn.ops[0]! })))
    if (!override) continue
    const place = placeOf(override.site.op, site.op)
    return `Unload runs the \`${name}\` of a subclass (${place}) in place of the one that would end it. Call \`super.${name}()\` there.`
  }
  return undefined
}
