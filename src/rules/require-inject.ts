import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { isDeadOnCordis } from '../analysis/lifecycle/dead-code.js'
import { mayRead, namesIn } from '../analysis/lifecycle/inject.js'
import { pluginAt } from '../analysis/lifecycle/plugins.js'
import { isFeatureTest, serviceReadsOf, type ServiceRead } from '../analysis/lifecycle/service-reads.js'
import { applicable, ownContextNameAt, type Remedy } from '../analysis/rewrites/edits.js'
import { addToInject } from '../analysis/rewrites/inject-list.js'
import { readFrom, readWithGet } from '../analysis/rewrites/service-reads.js'
import { ancestorsOf, enclosingFunction, isFunction, literalString, receiverOf, type Fn, type Node } from '../analysis/syntax/ast.js'
import { pushTo } from '../analysis/syntax/syntax-index.js'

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
      inner: 'Read it from `{{inner}}`, which injects it.',
      get: 'Read it with `get(\'{{service}}\')`.',
    },
  },
  create(context, file) {
    const throwing = serviceReadsOf(file)
      .filter(({ node, owner, service }) => !mayRead(file, owner, service) && !isDeadOnCordis(file, node))
    for (const reads of groupReads(throwing)) {
      const { node, service } = reads[0]!
      if (hasFallback(file, node, service)) continue
      context.report({
        node,
        messageId: isFeatureTest(file, node) ? 'test' : 'read',
        data: { service },
        suggest: applicable(remedyFor(file, reads)),
      })
    }
  },
})

function remedyFor(file: FileModel, reads: ServiceRead[]): Remedy<'inner' | 'get' | 'inject'> {
  const { node, service, owner } = reads[0]!
  const nodes = reads.map(read => read.node)
  const inner = innerContextWith(file, node, service)
  if (inner) return { messageId: 'inner', data: { inner }, fix: readFrom(nodes, inner) }
  const isOptional = nodes.some(read => isFeatureTest(file, read)) || asksWithGet(file, node, service)
  if (isOptional) return { messageId: 'get', data: { service }, fix: readWithGet(file, nodes, service) }
  return { messageId: 'inject', data: { service }, fix: addToInject(file, owner, service) }
}

/** One missing name is one mistake, however often a function reads it. */
function groupReads(reads: ServiceRead[]): ServiceRead[][] {
  const byFunction = new Map<Fn | undefined, ServiceRead[][]>()
  for (const read of reads) {
    const fn = enclosingFunction(read.node)
    const group = byFunction.get(fn)?.find(([first]) => first!.service === read.service && first!.owner === read.owner)
    if (group) group.push(read)
    else pushTo(byFunction, fn, [read])
  }
  return [...byFunction.values()].flat()
}

/** The parameter of an `inject` callback around the read that does have the service. */
function innerContextWith(file: FileModel, node: Node, service: string): string | undefined {
  const plugins = [...ancestorsOf(node)].filter(isFunction).flatMap(fn => pluginAt(file, fn) ?? [])
  const plugin = plugins.find(({ mounts }) => mounts.some(({ dependencies }) => namesIn(file, dependencies)?.includes(service)))
  return plugin && ownContextNameAt(file, plugin.node, node)
}

function asksWithGet(file: FileModel, node: Node, service: string): boolean {
  const fn = enclosingFunction(node)
  return !!fn && file.syntax.own(fn, 'CallExpression').some(call => receiverOf(call, 'get') && literalString(call.arguments[0]) === service)
}

/** A read in a `try`, in a function that also asks `get` for the service, works either way. */
function hasFallback(file: FileModel, node: Node, service: string): boolean {
  return [...ancestorsOf(node, enclosingFunction(node))].some(({ type }) => type === 'TryStatement') && asksWithGet(file, node, service)
}
