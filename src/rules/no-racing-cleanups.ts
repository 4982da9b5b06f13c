import { describeClosing } from '../model/closings.js'
import { ancestorsOf } from '../model/fibers.js'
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
      pause: 'Cordis starts a plugin\'s cleanups all at once, so {{close}} does not wait for this one, and `{{use}}` comes too late: it fails or is lost. {{advice}}',
      later: 'This cleanup starts after the one that runs {{close}}, so `{{use}}` comes too late: it fails or is lost. {{advice}}',
      drain: 'This cleanup waits for the running work, but {{close}} is in another, which starts at the same time and closes under that work. {{advice}}',
      chain: 'Yield both effects into one, which runs them in turn.',
    },
  },
  find: link => racesOf(link).map(race => ({
    site: race.site,
    messageId: race.kind,
    data: {
      use: labelOf(race.site.op),
      close: describeClosing(race.closing, race.site.op),
      // An inner plugin also unloads by itself, and must not take the outer one's resource with it.
      advice: ancestorsOf(race.user.fiber).includes(race.closing.cleanup.fiber) && link.runsOnly(race.site.op, 'cordis-4')
        ? 'In one generator effect, yield the close and then the `dispose` of this inner plugin.'
        : 'Do both in one disposer, with the close last.',
    },
    remedies: file => ({ suggest: [{ messageId: 'chain', fix: chainEffects(file, race) }] }),
  })),
})
