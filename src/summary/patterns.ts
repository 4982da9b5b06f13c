// Declares names, and assigns a value to a name, a member or a pattern.
import { keyOf, unwrap, type Node, type NodeOf } from '../syntax/ast.js'
import { typeOf } from './annotations.js'
import type { Builder, Span } from './builder.js'
import type { Op, Variable } from './vocabulary.js'

export function namesIn(pattern: Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier': return [pattern.name]
    case 'ObjectPattern': return pattern.properties.flatMap(property => namesIn(property.type === 'Property' ? property.value : property))
    case 'ArrayPattern': return pattern.elements.flatMap(namesIn)
    case 'AssignmentPattern': return namesIn(pattern.left)
    case 'RestElement': return namesIn(pattern.argument)
    case 'TSParameterProperty': return namesIn(pattern.parameter)
    default: return []
  }
}

export function declarePattern(builder: Builder, pattern: Node, kind: Variable['kind']): void {
  for (const name of namesIn(pattern)) builder.declare(name, kind)
}

/** The key of a member or a property: its name, or the operation that computes it. */
export function keyOrOp(builder: Builder, node: Node & ({ property: Node } | { key: Node })): string | Op {
  return keyOf(node) ?? builder.expression('property' in node ? node.property : node.key)
}

/** What `...rest` takes: a copy, without an array's positions, and without the members that the pattern names. */
function restOf(builder: Builder, pattern: NodeOf<'ArrayPattern' | 'ObjectPattern'>, value: Op): Op {
  const spread = builder.emit('spread', pattern, value)
  if (pattern.type === 'ArrayPattern') return builder.emit('array', pattern, undefined, undefined, undefined, [spread])
  const taken = pattern.properties.flatMap(property => keyOf(property) ?? [])
    .map(key => builder.emit('entry', pattern, builder.literal(pattern, undefined), key, { isStatic: false }))
  return builder.emit('object', pattern, undefined, undefined, undefined, [spread, ...taken])
}

/** `operator` is the assignment's, or the keyword of the declaration. */
export function assign(builder: Builder, span: Span, pattern: Node, value: Op, operator: string): Op {
  const target = unwrap(pattern)
  switch (target.type) {
    case 'Identifier': {
      const variable = builder.lookUp(target.name)
      if (variable) return builder.write(span, variable, value, operator)
      return builder.set(span, builder.emit('global', target, undefined, 'globalThis'), target.name, value, operator)
    }
    case 'MemberExpression': {
      const object = builder.expression(target.object)
      const key = keyOrOp(builder, target)
      if (key === 'exports' && object.kind === 'global' && object.key === 'module') builder.file.replacesExports = true
      return builder.set(span, object, key, value, operator)
    }
    case 'AssignmentPattern': {
      const fallback = builder.inRegion(builder.enter('branch', target.right), () => builder.expression(target.right))
      return assign(
        builder,
        span,
        target.left,
        builder.emit('either', target, undefined, 'default', undefined, [value, fallback]),
        operator,
      )
    }
    case 'ObjectPattern':
      value.type ??= typeOf(builder, target.typeAnnotation)
      for (const property of target.properties) {
        if (property.type === 'RestElement') assign(builder, property, property.argument, restOf(builder, target, value), operator)
        else assign(builder, property, property.value, builder.get(property, value, keyOrOp(builder, property)), operator)
      }
      return value
    case 'ArrayPattern':
      for (const [index, element] of target.elements.entries()) {
        if (element?.type === 'RestElement') assign(builder, element, element.argument, restOf(builder, target, value), operator)
        else if (element) assign(builder, element, element, builder.get(element, value, String(index)), operator)
      }
      return value
    default:
      return value
  }
}
