// A `stop()` that the author wrote and that nothing calls. It shows that something is meant to go on until it is stopped.
import { soundsLikeRelease } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { mayBeReachedByUnload } from './reach.js'
import { roleOf } from './roles.js'
import { searchUp } from './search.js'

const uncalledStopAbove = searchUp((link, call) => {
  const role = roleOf(link, call)
  if (role !== 'outside') return role === 'now' ? 'onward' : 'blocked'
  const { fn, closure } = call.target!
  // The function that a `start()` returns has no name.
  const isReturned = closure!.site.op.user?.kind === 'return' && fn.parameters.length === 0
  return soundsLikeRelease(fn.name ?? '') || /^(?:detach|unbind)$/.test(fn.name ?? '') || isReturned ? 'found' : 'blocked'
})

export function isForgotten(link: Link, site: Site): boolean {
  return !!uncalledStopAbove(link, site.frame) && !mayBeReachedByUnload(link, site)
}
