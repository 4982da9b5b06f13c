import { describeClosing } from '../model/closings.js'
import { labelOf } from '../model/labels.js'
import { racesOf } from '../model/racing-cleanups.js'
import { chainEffects } from '../rewrites/chain-effects.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Put cleanups that need an order into one effect', level: 'warn', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      pause: 'Cordis starts a plugin\'s cleanups all at once, so {{close}} does not wait for this one, and `{{use}}` comes too late: it fails or is lost. Do both in one disposer, with the close last.',
      later: 'This cleanup starts after the one that runs {{close}}, so `{{use}}` comes too late: it fails or is lost. Do both in one disposer, with the close last.',
      drain: 'This cleanup waits for the running work, but {{close}} is in another, which starts at the same time and closes under that work. Do both in one disposer, with the close last.',
      chain: 'Yield both effects into one, which runs them in turn.',
    },
  },
  find: link => racesOf(link).map(race => ({
    site: race.site,
    messageId: race.kind,
    data: { use: labelOf(race.site.op), close: describeClosing(race.closing, race.site.op) },
    remedies: file => ({ suggest: [{ messageId: 'chain', fix: chainEffects(file, race) }] }),
  })),
})
