import { throwingWritesOf, type ThrowingWrite } from '../model/context-writes.js'
import { placeOf } from '../model/labels.js'
import { provideInstead } from '../rewrites/provide-service.js'
import { createRule } from './support/create-rule.js'

function errorOf({ op, name = '…', reason }: ThrowingWrite): string {
  if (reason === 'foreign') return `cannot set property "${name}" in multiple fibers`
  // `??=` and `+=` read first.
  const readsFirst = op.kind === 'set' && op.detail !== '='
  return readsFirst ? `cannot get property "${name}" without inject` : `cannot set property "${name}" without provide`
}

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Provide a service before setting it on the context', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      unprovided: 'This plugin does not provide `{{name}}`, so this throws \'{{error}}\'. Write `ctx.provide(\'{{name}}\', value)`, or keep the value in a variable if no other plugin needs it.',
      early: '`{{name}}` is provided only later ({{place}}), so this throws \'{{error}}\'. Give the value to that `provide`, or set it afterwards.',
      foreign: 'Another plugin provides `{{name}}`, and only that one may set it, so this throws \'{{error}}\'. Set it on the context that provides it, or provide it here alone. An `inject` callback is a plugin of its own.',
      provide: 'Provide it with `provide()`.',
    },
  },
  find: link => throwingWritesOf(link).map(site => ({
    site,
    messageId: site.reason,
    data: { name: site.name ?? '…', error: errorOf(site), place: site.provider && placeOf(site.provider.op, site.op) },
    remedies: file => ({ suggest: site.reason === 'unprovided' ? [{ messageId: 'provide', fix: provideInstead(file, site) }] : [] }),
  })),
})
