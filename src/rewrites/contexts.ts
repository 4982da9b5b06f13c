// Finds the name of a context that new code can use.
import { contextNamesAt, lifetimeAt, type ContextName } from '../model/contexts.js'
import { directCallsAt } from '../model/sites.js'
import { typeLacks } from '../package/declared-types.js'
import type { Link } from '../package/link.js'
import type { Fiber, Site } from '../package/values.js'
import { rootOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import type { OpenFile } from './open-file.js'

function isUsable(file: OpenFile, place: Op, { text, variable, type, op }: ContextName): boolean {
  // Writing `createScope(…).ctx` a second time would make a second scope.
  if (op && !['read', 'this', 'global'].includes(rootOf(op).kind)) return false
  const node = file.nodeAt(place)
  const write = variable?.writes[0]
  const declared = node && variable && file.lookUp(variable.name, node)?.defs[0]?.name.range[0]
  if (write && !(declared !== undefined && write.start <= declared && declared < write.end)) return false
  // A home-made context type may not declare `effect`, and code that uses it would then not compile.
  const annotation = node && file.lookUp(text, node)?.identifiers[0]?.typeAnnotation?.typeAnnotation
  const mayNotHaveIt = type?.kind === 'optional' || (!!annotation && /^(?:Partial<|Pick<(?!.*effect))/s.test(file.textOf(annotation)))
  return !file.isTypeScript || !(mayNotHaveIt || typeLacks(file.link, type, 'effect') || (op && file.types?.lacks(op, 'effect')))
}

/** The nearest name, at `place`, of the context whose Fiber `wanted` gives for each caller. */
export function contextNamedAt(file: OpenFile, place: Op, wanted: (site: Site) => Fiber | undefined): ContextName | undefined {
  return contextNamesAt(file.link, place, wanted).find(name => isUsable(file, place, name))
}

/** The Fiber of the context that a call of Cordis, or of a service, is made on. */
function fiberCalledAt(site: Site): Fiber | undefined {
  const [callee] = directCallsAt(site).map(call => call.callee)
  return callee?.kind === 'method' ? callee.fiber : callee?.kind === 'foreign' ? callee.context?.fiber : undefined
}

/** The context that a call is made on. */
export function contextAt(file: OpenFile, { op }: Site): ContextName | undefined {
  return contextNamedAt(file, op, fiberCalledAt)
}

/** The context for an effect that must end when the code at a site is unloaded. `owner` is that of the call, unless given. */
export function lifetimeContextAt(
  file: OpenFile,
  { op }: Site,
  owner: (site: Site) => Fiber | undefined = fiberCalledAt,
): string | undefined {
  return contextNamedAt(file, op, site => lifetimeAt(file.link, site, owner(site)))?.text
}

/** The same for advice on another file, whose tree is not at hand. */
export function contextInOtherFile(link: Link, { op }: Site): string {
  return contextNamesAt(link, op, site => lifetimeAt(link, site, undefined))[0]?.text ?? 'ctx'
}

/** How advice names the place for a release. */
export function cleanupOn(context: string | undefined): string {
  return context ? `\`${context}.effect(() => () => …)\`` : 'the cleanup of an effect, where the plugin\'s context is in scope'
}
