import { optionalServicesOf } from '../model/inject-lists.js'
import { labelOf, placeOf } from '../model/labels.js'
import { samplesOf, type Sample } from '../model/samples.js'
import { contextNamedAt } from '../rewrites/contexts.js'
import type { Remedy } from '../rewrites/edits.js'
import { lookUpAtEachUse, reassignOnLoad, refreshOnLoad } from '../rewrites/kept-service.js'
import type { OpenFile } from '../rewrites/open-file.js'
import { moveIntoInject, waitWithPlugin } from '../rewrites/wait-for-service.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Wait for an optional service, or look it up at each use', level: 'warn', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      decides: 'The plugin does not wait for `{{service}}` and looks for it only once, so if it loads later, `{{use}}` ({{place}}) never happens. Move that into `{{ctx}}.inject([\'{{service}}\'], ctx => …)`, or {{requiring}} if the plugin is of no use without it.',
      kept: 'The plugin does not wait for `{{service}}` and looks for it only once, so if it loads later, `{{use}}` ({{place}}) goes on without it for good. Call `{{ctx}}.get(\'{{service}}\')` at each use, or take it in `{{ctx}}.inject([\'{{service}}\'], ctx => …)`.',
      inject: 'Add `{{service}}` to `inject`.',
      move: 'Run this in `{{ctx}}.inject([\'{{service}}\'], …)`.',
      refresh: 'Take `{{service}}` again whenever it loads.',
      eachUse: 'Look up `{{service}}` at each use.',
    },
  },
  find: link => samplesOf(link).map((sample): Finding<'decides' | 'kept' | 'inject' | 'move' | 'eachUse' | 'refresh'> => {
    const { service, decided: [decided], kept: [kept] } = sample
    const use = decided ?? kept!.read
    const requiring = optionalServicesOf(link, sample.fiber).includes(service) ? 'make it `required`' : `add \`${service}\` to \`inject\``
    return {
      site: sample,
      messageId: decided ? 'decides' : 'kept',
      data: { service, requiring, use: labelOf(use.op), place: placeOf(use.op, sample.op) },
      remedies: file => ({
        data: { ctx: contextNamedAt(file, sample.op, () => sample.fiber)?.text ?? 'ctx' },
        suggest: decided
          ? [{ messageId: 'inject', fix: waitWithPlugin(file, sample) }, { messageId: 'move', fix: moveIntoInject(file, sample) }]
          : waysToKeepUp(file, sample),
      }),
    }
  }),
})

function waysToKeepUp(file: OpenFile, sample: Sample): Remedy<'eachUse' | 'refresh'>[] {
  const eachUse = lookUpAtEachUse(file, sample)
  return eachUse
    ? [{ messageId: 'eachUse', fix: eachUse }]
    : [{ messageId: 'refresh', fix: refreshOnLoad(file, sample) ?? reassignOnLoad(file, sample) }]
}
