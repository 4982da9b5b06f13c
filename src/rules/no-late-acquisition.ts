import { labelOf, placeOf } from '../model/labels.js'
import { latenessesOf } from '../model/late-acquisitions.js'
import { remediesOf } from '../rewrites/edits.js'
import { acquireInEffect, handOverPromise } from '../rewrites/hand-over-in-time.js'
import { leaveOnceUnloaded } from '../rewrites/leave-once-unloaded.js'
import { releaseIfRefused } from '../rewrites/release-if-refused.js'
import { releaseIfUnloaded } from '../rewrites/release-if-unloaded.js'
import { calleeNameOf } from '../summary/ops.js'
import { createRule } from './support/create-rule.js'

const WITH_FLAG = 'With a flag that the cleanup sets'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not acquire or register where the plugin may already have unloaded', level: 'error', affects: 'all' },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      handover: 'If the plugin unloads during the wait at {{wait}}, `{{handover}}` ({{place}}) throws `cannot create effect on inactive context`, and this {{noun}} is never released. {{advice}}',
      yield: 'If the plugin unloads during the wait at {{wait}}, the generator stops at its next `yield` and never gets to the one at {{place}}, so this {{noun}} is never released. Yield each disposer right after acquiring.',
      resource: 'Unload does not wait for the work at {{wait}}, so this {{noun}} can come after its cleanup has run, and is then never released. {{remedy}}.',
      registration: 'Unload {{cause}} at {{wait}}. After an unload `{{call}}` {{fate}}, and after a restart it registers twice. {{prevention}} test a flag that a cleanup sets.',
      timer: 'No cleanup clears the timer at {{wait}}, so `{{call}}` can run after unload, {{outcome}}. Clear the timer in `ctx.effect(() => () => clearTimeout(timer))`.',
      cleanup: 'The context is inactive by the time that its cleanups run, so `{{call}}` throws and the rest of the cleanup is skipped. Register during set-up, or do the work directly.',
      release: 'Release it at once if the plugin has unloaded.',
      leave: 'Return after the wait if the plugin has unloaded.',
      handOver: '{{advice}}',
    },
  },
  find: link => latenessesOf(link).map(late => {
    const { site, kind } = late
    const owner = 'owner' in late ? late.owner.site.op : 'refused' in late ? late.refused.op : undefined
    const isByClose = 'isByClose' in late
    const isOwnWait = 'wait' in late && late.wait.op === site.op
    return {
      site,
      // The callback can be long, so only the start is marked.
      mark: site.op.kind === 'set' ? site.op : site.op.subject,
      messageId: 'isTimer' in late && late.isTimer ? 'timer' : kind === 'refusal' ? 'handover' : kind,
      data: {
        call: labelOf(site.op),
        noun: 'holding' in late && late.holding.noun,
        wait: 'wait' in late && placeOf(late.wait.op, site.op),
        handover: owner && labelOf(owner),
        place: owner && placeOf(owner, site.op),
        cause: isByClose ? 'closes the socket, which sets off its `close` listener' : 'does not wait for the work',
        prevention: isByClose ? 'Have that listener' : 'Register before the wait, or first',
        fate: calleeNameOf(site.op) === 'command' ? 'leaves the command behind' : 'throws on the inactive context',
        remedy: `${WITH_FLAG}, ${isOwnWait ? 'release at once if it is set when the wait ends' : 'return after the wait if it is set'}`,
        outcome: kind === 'resource' ? 'when nothing is left to release what it starts' : 'when it throws on the inactive context',
      },
      remedies: file => {
        if (late.kind === 'resource' || late.kind === 'registration') {
          const holding = late.kind === 'resource' ? late.holding : undefined
          const { guard, ...leaving } = leaveOnceUnloaded(file, late.wait, site.op, holding)
          const leave = { messageId: 'leave' as const, ...leaving }
          const release = holding && !late.isTimer ? releaseIfUnloaded(file, holding) : undefined
          if (guard && (leave.isSafe || !release)) return { data: { remedy: `Repeat \`${guard}\` after the wait` }, suggest: [leave] }
          if (!release) return { suggest: [leave] }
          const atOnce = { messageId: 'release' as const, fix: release.fix, isSafe: release.isSafe }
          return { data: { remedy: `${WITH_FLAG}, ${release.advice}` }, suggest: [atOnce, leave] }
        }
        if (late.kind === 'refusal') return { data: { advice: 'Register before acquiring, or release it in a `catch` around that call.' } }
        if (late.kind !== 'handover') return {}
        const moved = handOverPromise(file, site, owner!) ?? acquireInEffect(file, site.op, owner!)
        const caught = moved.isSafe ? undefined : releaseIfRefused(file, late.holding, late.owner.site)
        return caught ? remediesOf('handOver', caught, ...moved.fix ? [moved] : []) : remediesOf('handOver', moved)
      },
    }
  }),
})
