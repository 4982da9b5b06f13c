import { isProvidedBelow } from '../model/inject.js'
import { labelOf, placeOf } from '../model/labels.js'
import { decidingSampleOf, isBehind, type Sample } from '../model/samples.js'
import {
  isAskedAround, isFeatureTest, isUnknownMethod, REMOVED_MEMBERS, throwingReadsOf, type ServiceRead,
} from '../model/service-reads.js'
import type { Remedy } from '../rewrites/edits.js'
import { addToInject } from '../rewrites/inject-list.js'
import type { OpenFile } from '../rewrites/open-file.js'
import { readFromInner, readWithGet } from '../rewrites/service-reads.js'
import { moveIntoInject } from '../rewrites/wait-for-service.js'
import { contains, isCaught } from '../summary/ops.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Inject a service before reading it from the context', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      read: 'Nothing injects `{{service}}`, so this read throws \'cannot get property "{{service}}" without inject\'. Add it to `inject`, or write `ctx.get(\'{{service}}\')` if it is optional.',
      test: 'Testing for `{{service}}` is a read too, and nothing injects it, so this throws \'cannot get property "{{service}}" without inject\'. Write `ctx.get(\'{{service}}\')`.',
      decides: 'Testing for `{{service}}` is a read too, and nothing injects it, so this throws \'cannot get property "{{service}}" without inject\'. `{{use}}` ({{place}}) has to wait for the service: move it into `ctx.inject([\'{{service}}\'], ctx => …)`, or add `{{service}}` to `inject`.',
      behind: '`{{name}}` needs the service `{{service}}`, which nothing injects, so this read throws \'cannot get property "{{service}}" without inject\'. Add `{{service}}` to `inject`.',
      below: '`{{service}}` comes from a plugin that this one mounts, so this read throws \'cannot get property "{{service}}" without inject\'. Read it in `ctx.inject([\'{{service}}\'], inner => …)`: in its own `inject`, the plugin would wait for ever.',
      missing: 'A Cordis 4 context has no `{{name}}`, so this read throws \'cannot get property "{{name}}" without inject\'. {{instead}}.',
      inject: 'Add `{{service}}` to `inject`.',
      move: 'Run this in `ctx.inject([\'{{service}}\'], …)`.',
      inner: 'Read it from `{{inner}}`, which injects it.',
      get: 'Read it with `get(\'{{service}}\')`.',
    },
  },
  find: link => {
    const groups = throwingReadsOf(link).map(reads => ({ reads, sample: decidingSampleOf(link, reads[0]!) }))
    return groups.map(({ reads, sample }) => {
      const site = reads[0]!
      const { name, service, op } = site
      const instead = REMOVED_MEMBERS.get(name)
      if (instead) return { site, messageId: 'missing', data: { name, instead } }
      if (isProvidedBelow(link, site.fiber, service) && !isFeatureTest(op)) return { site, messageId: 'below', data: { service } }
      if (sample && !isUnknownMethod(link, site)) {
        const data = { service, use: labelOf(sample.decided[0]!.op), place: placeOf(sample.decided[0]!.op, op) }
        return { site, messageId: 'decides', data, remedies: file => ({ suggest: waysToWait(file, reads, sample) }) }
      }
      // The remedy for the test before it mends this read too.
      const isBehindTest = groups.some(other => other.sample?.service === service && isBehind(site, other.sample))
      const isTested = groups.some(({ reads: others }) => others[0]!.service === service && contains(others[0]!.op.fn, op)
        && others[0]!.op.fn.file === op.fn.file && others.some(other => isFeatureTest(other.op)))
      return {
        site,
        messageId: name !== service && (service === 'timer' || !isFeatureTest(op)) ? 'behind' : isFeatureTest(op) ? 'test' : 'read',
        data: { name, service },
        remedies: file => isBehindTest || isUnknownMethod(link, site) ? {} : { suggest: [remedyFor(file, reads, isTested)] },
      }
    })
  },
})

/** With `get`, load order would decide whether the registration is made. */
function waysToWait(file: OpenFile, reads: ServiceRead[], sample: Sample): Remedy<'inner' | 'move' | 'inject'>[] {
  const inner = readFromInner(file, reads)
  if (inner) return [{ messageId: 'inner', ...inner }]
  // A plugin that catches the error loads today, and must not begin to wait.
  const required = isCaught(sample.op) ? undefined : addToInject(file, sample)
  return [{ messageId: 'move', fix: moveIntoInject(file, sample) }, { messageId: 'inject', fix: required }]
}

function remedyFor(file: OpenFile, reads: ServiceRead[], isTested: boolean): Remedy<'inner' | 'get' | 'inject'> {
  const read = reads[0]!
  const inner = readFromInner(file, reads)
  if (inner) return { messageId: 'inner', ...inner }
  const canAsk = read.name === read.service || read.service !== 'timer'
  const isOptional = canAsk && (isTested || isAskedAround(read.frame, read.service))
  const fix = isOptional ? undefined : addToInject(file, read)
  // A rewrite cannot reach a list in another file.
  return fix || !canAsk ? { messageId: 'inject', fix } : { messageId: 'get', fix: readWithGet(file, reads) }
}
