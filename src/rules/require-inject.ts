import { ancestorsOf, enclosingFunction, literalString, memberOn, parentOf, wrapped, type Fn, type Node } from '../analysis/ast.js'
import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { mayRead } from '../analysis/inject.js'
import type { Owner } from '../analysis/owners.js'
import { addToInject } from '../analysis/rewrites/inject-list.js'
import { serviceReadsOf } from '../analysis/service-reads.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Inject a service before reading it from the context', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      read: 'Nothing injects `{{service}}`, so this read throws \'cannot get property "{{service}}" without inject\'. Add it to `inject`, or write `ctx.get(\'{{service}}\')` if it is optional.',
      test: 'Testing for `{{service}}` is a read too, and nothing injects it, so this throws \'cannot get property "{{service}}" without inject\'. Write `ctx.get(\'{{service}}\')`.',
      inject: 'Add `{{service}}` to `inject`.',
      get: 'Read it with `get(\'{{service}}\')`.',
    },
  },
  create(context, file) {
    // One missing name is one mistake, however often a function reads it.
    const reported = new Map<Fn | undefined, Map<Owner, Set<string>>>()
    for (const { node, service, owner } of serviceReadsOf(file)) {
      const byOwner = reported.get(enclosingFunction(node)) ?? new Map<Owner, Set<string>>()
      const services = byOwner.get(owner) ?? new Set()
      if (services.has(service) || mayRead(file, owner, service) || hasFallback(file, node, service)) continue
      reported.set(enclosingFunction(node), byOwner.set(owner, services.add(service)))

      const data = { service }
      if (node.type === 'MemberExpression' && isFeatureTest(node)) {
        const get = `${file.textOf(node.object)}${node.optional ? '?.' : '.'}get('${service}')`
        const isPlain = /^(?:Identifier|MemberExpression)$/.test(node.object.type)
        context.report({ node, messageId: 'test', data, suggest: isPlain ? [{ messageId: 'get', data, fix: fixer => fixer.replaceText(node, get) }] : [] })
      } else {
        const fix = addToInject(file, owner, service)
        context.report({ node, messageId: 'read', data, suggest: fix ? [{ messageId: 'inject', data, fix }] : [] })
      }
    }
  },
})

function isFeatureTest(node: Node): boolean {
  const parent = parentOf(node)
  if (memberOn(node)?.optional) return true
  if (parent.type === 'UnaryExpression' || parent.type === 'BinaryExpression') return true
  return parent.type === 'LogicalExpression' || ('test' in parent && parent.test === wrapped(node))
}

/** A read in a `try`, in a function that also asks `get` for the service, works either way. */
function hasFallback(file: FileModel, node: Node, service: string): boolean {
  const fn = enclosingFunction(node)
  return !!fn && [...ancestorsOf(node, fn)].some(({ type }) => type === 'TryStatement')
    && file.syntax.callsNamed('get').some(call => literalString(call.arguments[0]) === service && enclosingFunction(call) === fn)
}
