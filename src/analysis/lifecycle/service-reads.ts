import type { FileModel } from '../file-model.js'
import { callTaking, isWriteTarget, keyOf, lastNameOf, memberOn, parentOf, wrapped, type Node } from '../syntax/ast.js'
import { resolve, usesOf } from '../syntax/resolve.js'
import { onlySourceOf, sourceOfTarget } from '../syntax/variables.js'
import { isKnownService, type Value } from '../values/cordis-values.js'
import type { Owner } from '../values/owners.js'
import { valueOf, valueOfSource } from '../values/value-of.js'
import { pluginRunning } from './plugins.js'

export interface ServiceRead {
  /** `ctx.tools`, or the `tools` of `const { tools } = ctx`. */
  node: Node
  service: string
  owner: Owner
}

/** Only the context of a plugin, a Service, a scope or a helper has a list that can be known. Others need no look at their type. */
function mayHaveKnownList(file: FileModel, context: Node): boolean {
  const target = resolve(file, context)
  const source = onlySourceOf(file, target)
  if (source?.kind === 'parameter') return !callTaking(source.fn) || !!pluginRunning(file, source.fn)
  return target.type === 'Identifier' || lastNameOf(target) === 'ctx'
}

/** The reads of known services from a context, in source order. */
export function serviceReadsOf(file: FileModel): ServiceRead[] {
  const read = (node: Node, context: Value | undefined): ServiceRead[] =>
    context?.kind === 'context' && !context.isExtended ? [{ node, service: keyOf(node)!, owner: context.owner }] : []
  const members = file.syntax.all('MemberExpression')
    .filter(member => isKnownService(file, keyOf(member) ?? ''))
    .flatMap(member => isWriteTarget(member) || !mayHaveKnownList(file, member.object) ? [] : read(member, valueOf(file, member.object)))
  const destructured = file.syntax.all('ObjectPattern').flatMap(pattern => pattern.properties
    .filter(property => isKnownService(file, keyOf(property) ?? ''))
    .flatMap(property => read(property, valueOfSource(file, sourceOfTarget(pattern)))))
  return [...members, ...destructured].sort((a, b) => a.node.range[0] - b.node.range[0])
}

function isTested(node: Node): boolean {
  const parent = parentOf(node)
  if (memberOn(node)?.optional || /^(?:Unary|Binary|Logical)Expression$/.test(parent.type)) return true
  return 'test' in parent && parent.test === wrapped(node)
}

/** Whether the code expects that the service may be missing. */
export function isFeatureTest(file: FileModel, read: Node): boolean {
  return usesOf(file, read).some(isTested)
}
