import { LISTEN, UPDATE_EVENT } from '../cordis/api.js'
import { DSH_DUPLICATE_ERRORS } from '../cordis/services.js'
import type { Acquisition } from '../model/acquisitions.js'
import { earlyReturnsOf, type EarlyReturn } from '../model/early-returns.js'
import { ancestorsOf } from '../model/fibers.js'
import { providedIn } from '../model/inject.js'
import { labelOfPlace, placeOf } from '../model/labels.js'
import { unreachedReleaseOf } from '../model/leak-labels.js'
import { leaksOf, type Leak } from '../model/leaks.js'
import { isFlagSet } from '../model/options.js'
import { overwritesOf, type Overwrite } from '../model/overwritten-handles.js'
import { fiberSettingUp, isDoneOnce, isDoneOnceFor } from '../model/reach.js'
import { callsOfDisposer, cordisCalls, stringOf, type CordisCall } from '../model/sites.js'
import { dropSitesOf } from '../model/uses.js'
import type { Link } from '../package/link.js'
import type { Disposer, Site } from '../package/values.js'
import { remediesOf } from '../rewrites/edits.js'
import { tieToFiber } from '../rewrites/tie-to-fiber.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Keep the disposer of a registration that is not tied to the fiber', level: 'error', affects: 'all' },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      throwsAgain: '`{{method}}` is not tied to the fiber, and {{fate}}, so the registration outlives the plugin, and enabling it again throws "{{error}}". {{release}}{{advice}}',
      pilesUp: '`{{method}}` is not tied to the fiber, and {{fate}}, so the registration outlives the plugin, and each reload repeats it. {{release}}{{advice}}',
      updateListener: 'A restart does not remove a local `internal/update` listener, so each change of the configuration adds another. {{advice}}',
      tie: '{{advice}}',
    },
  },
  find: link => [
    ...leaksOf(link).filter(({ sort }) => sort === 'registration').flatMap(leak => findingsOf(link, leak, leak.handle as Disposer)),
    ...earlyReturnsOf(link).filter(({ sort }) => sort === 'registration').flatMap(each => skippedBy(link, each)),
    ...overwritesOf(link).filter(({ sort }) => sort === 'registration').flatMap(each => overwrittenBy(link, each)),
    ...cordisCalls(link, 'on').filter(call => pilesUp(link, call)).map((call): Finding<MessageId> => ({
      site: call, messageId: 'updateListener', remedies: tie(call, call.result as Disposer),
    })),
  ],
})

type MessageId = 'throwsAgain' | 'pilesUp' | 'updateListener' | 'tie'

function tie(site: Site, disposer: Disposer): Finding<MessageId>['remedies'] {
  return file => remediesOf('tie', tieToFiber(file, site, disposer))
}

/** What is registered on the root, or by the plugin that provides the service, ends with the service. */
function endsWithService(link: Link, { fiber, path = '' }: Disposer): boolean {
  return fiber.kind === 'root' || providedIn(link).has(path.split('.')[0])
}

function lostBy(link: Link, { site, handle }: Acquisition, fate: string, advice: string): Finding<MessageId>[] {
  const { path = '' } = handle as Disposer
  const error = DSH_DUPLICATE_ERRORS.get(path)
  const data = { method: path, error, fate, release: '', advice }
  return endsWithService(link, handle as Disposer) ? [] : [{ site, messageId: error ? 'throwsAgain' : 'pilesUp', data }]
}

function skippedBy(link: Link, skipped: EarlyReturn): Finding<MessageId>[] {
  const { site, exit } = skipped
  const fate = `the \`return\` (${placeOf(exit, site.op)}) skips the handover of its disposer`
  return lostBy(link, skipped, fate, 'Test first, or hand over the disposer before the test.')
}

function overwrittenBy(link: Link, overwrite: Overwrite): Finding<MessageId>[] {
  const { site, store, repeater, repeatedAt } = overwrite
  const fate = `the ${repeater} (${placeOf(repeatedAt, site.op)}) overwrites its disposer in \`${labelOfPlace(store.op)}\``
  return lostBy(link, overwrite, fate, 'Hand each disposer to an effect of its own.')
}

function findingsOf(link: Link, leak: Leak, disposer: Disposer): Finding<MessageId>[] {
  const { fiber, path = '' } = disposer
  if (endsWithService(link, disposer) || (leak.releases.length === 0 && isDoneOnce(link, leak.site))) return []
  // A test's context is thrown away whole.
  if (link.surroundings.isTest(leak.site.op.fn.file) && ![fiber, ...ancestorsOf(fiber)].some(({ kind }) => kind === 'plugin')) return []
  const error = DSH_DUPLICATE_ERRORS.get(path)
  const dropped = dropSitesOf(link, leak.site)
  const fate = dropped.length > 0 ? 'its disposer is thrown away' : 'unload never calls its disposer'
  return (dropped.length > 0 ? dropped : [leak.site]).map(site => ({
    site,
    messageId: error ? 'throwsAgain' : 'pilesUp',
    data: { method: path, error, fate, release: unreachedReleaseOf(link, leak) },
    remedies: tie(site, disposer),
  }))
}

/** A restart takes every listener off but a local one for `internal/update`. */
function pilesUp(link: Link, call: CordisCall): boolean {
  const { args, op, result, callee } = call
  if (stringOf(args[0]) !== UPDATE_EVENT || !LISTEN.includes(callee.name) || !link.runsOnly(op, 'piling-update-listeners')) return false
  const isLocal = isFlagSet(args[2], 'prepend') === false && (!args[2] || isFlagSet(args[2], 'global') === false)
  const isLost = result?.kind === 'disposer' && !result.escapes && callsOfDisposer(link, result).length === 0
  return isLocal && isLost && fiberSettingUp(link, call.frame) === callee.fiber && !isDoneOnceFor(link, call, callee.fiber)
}
