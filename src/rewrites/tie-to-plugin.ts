// Has a registration on an agent end with the plugin too.
import { gapsBefore } from '../model/gaps.js'
import { labelOf } from '../model/labels.js'
import { liveSitesOf } from '../model/liveness.js'
import { wayTo } from '../model/reach.js'
import { roleOf } from '../model/roles.js'
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { wrapped } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { needsItsFunction, wrapInArrow, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { mayBeNarrowed } from './safety.js'

/** Whether only set-up and Cordis's own listeners get there, and without a wait, so that the plugin is active. */
function runsWhileActive(link: Link, site: Site): boolean {
  const steps = wayTo(link, site)?.calls.slice(0, -1)
  const isDirect = steps?.every(call => roleOf(link, call) === 'now' || call.via?.callee.kind === 'method')
  return !!isDirect && gapsBefore(link, site).length === 0
}

export function tieToPlugin(file: OpenFile, site: Site): Repair {
  const { op } = site
  const [node, context] = [file.nodeAt(op), lifetimeContextAt(file, site, () => undefined)]
  if (!context) return { advice: 'Return its disposer to code that has the plugin\'s context, and hand it to an effect there.' }
  const canWrap = node && !needsItsFunction(file, wrapped(node)) && !(file.isTypeScript && mayBeNarrowed(op))
  return {
    advice: `Hand its disposer to the plugin too: \`${context}.effect(() => ${labelOf(op)})\`.`,
    isSafe: liveSitesOf(file.link, op).every(each => runsWhileActive(file.link, each)),
    fix: canWrap ? fixer => wrapInArrow(fixer, node, `${context}.effect(`, ')') : undefined,
  }
}
