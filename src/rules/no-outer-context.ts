import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { isDropped } from '../analysis/lifecycle/flow.js'
import { declaredInjectOf, mayRead, namesIn } from '../analysis/lifecycle/inject.js'
import { pluginAt, type Plugin } from '../analysis/lifecycle/plugins.js'
import { pluginSettingUp } from '../analysis/lifecycle/set-up.js'
import { labelOf, ownContextNameAt } from '../analysis/rewrites/edits.js'
import { argumentOf, contains, objectOf } from '../analysis/syntax/ast.js'
import { constantString } from '../analysis/syntax/constants.js'
import { cordisCalls, registrationsOf } from '../analysis/values/calls.js'
import { ancestorOwnersOf, internOwner, type Owner } from '../analysis/values/owners.js'
import { valueOf } from '../analysis/values/value-of.js'
import { LEGACY_EVENTS, LISTEN, MOUNT, TIMERS } from '../cordis/api.js'

const REGISTERING_METHODS = ['effect', 'provide', ...LISTEN, ...TIMERS, ...MOUNT]

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Register on a child plugin\'s own context, not on the outer one', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      outer: '`{{call}}` registers on the outer context, so it stays when this inner plugin unloads, and each reload adds another. Use the context that the inner plugin is given.',
      root: '`{{call}}` registers on the root context, so it outlives the plugin, and each reload adds another. Use the plugin\'s own context, or hand the disposer to `ctx.effect`.',
      useInner: 'Register on `{{name}}`.',
    },
  },
  trigger: /\b(?:inject|plugin|using|root)\b/,
  create(context, file) {
    const tied = registrationsOf(file).filter(({ origin }) => origin === 'tied')
    for (const use of [...cordisCalls(file, REGISTERING_METHODS, call => isDropped(file, call)), ...tied]) {
      const { call, owner } = use
      const plugin = isDropped(file, call) ? pluginSettingUp(file, call) : undefined
      if (!plugin || !outlives(file, owner, plugin)) continue
      // Mounting on the root is how a plugin starts something that is meant to stay.
      if (owner.kind === 'root' && (file.isTest || use.kind !== 'method' || MOUNT.includes(use.name))) continue
      if (LEGACY_EVENTS.includes(constantString(file, argumentOf(call, 0)) ?? '') && file.runsOnly('cordis-4')) continue
      if (use.kind === 'disposer' && isReplacedWithService(file, plugin, owner, use.path.split('.')[0]!)) continue

      const receiver = objectOf(call.callee)
      const isReplaceable = receiver && valueOf(file, receiver)?.kind === 'context' && owner.kind !== 'root' && contains(plugin.node, call)
      const name = isReplaceable ? ownContextNameAt(file, plugin.node, call) : undefined
      context.report({
        node: call.callee,
        messageId: owner.kind === 'root' ? 'root' : 'outer',
        data: { call: labelOf(file, call) },
        suggest: name ? [{ messageId: 'useInner', data: { name }, fix: fixer => fixer.replaceText(receiver!, name) }] : [],
      })
    }
  },
})

function dependenciesOf(file: FileModel, plugin: Plugin): string[] {
  return [...plugin.mounts.flatMap(({ dependencies }) => namesIn(file, dependencies) ?? []), ...declaredInjectOf(file, plugin) ?? []]
}

function outlives(file: FileModel, owner: Owner, plugin: Plugin): boolean {
  if (owner.kind === 'root') return true
  const ancestors = ancestorOwnersOf(file, internOwner(file, { kind: 'plugin', node: plugin.node }))
  if (!ancestors.includes(owner)) return false
  // An inner plugin that needs only what the outer one needs reloads only together with it.
  const outer = owner.kind === 'plugin' && owner === ancestors[0] ? pluginAt(file, owner.node) : undefined
  const needs = dependenciesOf(file, plugin)
  return !outer || needs.length === 0 || !needs.every(service => dependenciesOf(file, outer).includes(service))
}

/** The registration goes with the one service whose reload repeats it, or the read throws before it is made. */
function isReplacedWithService(file: FileModel, plugin: Plugin, owner: Owner, service: string): boolean {
  return dependenciesOf(file, plugin).includes(service) || !mayRead(file, owner, service)
}
