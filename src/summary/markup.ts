// Summarises JSX as the call that it compiles to: `jsx(component, props)`.
import type { Node, NodeOf } from '../syntax/ast.js'
import type { Builder } from './builder.js'
import { entryOp } from './functions.js'
import type { Op } from './vocabulary.js'

/** The name of the global that stands for the JSX runtime. No program can name it. */
export const JSX_FACTORY = '<jsx>'

export function markupOp(builder: Builder, node: NodeOf<'JSXElement' | 'JSXFragment'>): Op {
  const opening = node.type === 'JSXElement' ? node.openingElement : undefined
  const component = (opening && componentOp(builder, opening.name)) ?? builder.literal(node, 'element')
  const props = [
    ...(opening?.attributes ?? []).flatMap(attribute => {
      if (attribute.type === 'JSXSpreadAttribute') return builder.emit('spread', attribute, builder.expression(attribute.argument))
      return attribute.name.type === 'JSXIdentifier' ? propOp(builder, attribute.name.name, attribute.value) : []
    }),
    ...node.children.flatMap(child => propOp(builder, 'children', child)),
  ]
  const operands = [component, builder.emit('object', opening ?? node, undefined, undefined, undefined, props)]
  return builder.emit('call', node, builder.emit('global', node, undefined, JSX_FACTORY), undefined, false, operands)
}

function propOp(builder: Builder, key: string, value: Node | null): Op[] {
  const code = value?.type === 'JSXExpressionContainer' || value?.type === 'JSXSpreadChild' ? value.expression : value
  if (!code || code.type === 'JSXText' || code.type === 'JSXEmptyExpression') return []
  return [entryOp(builder, code, key, builder.expression(code), { isStatic: false })]
}

function componentOp(builder: Builder, name: Node, isObject = false): Op | undefined {
  if (name.type === 'JSXMemberExpression') {
    const object = componentOp(builder, name.object, true)
    return object && builder.get(name, object, name.property.name)
  }
  const variable = name.type === 'JSXIdentifier' && (isObject || !/^[a-z]/.test(name.name)) ? builder.lookUp(name.name) : undefined
  return variable && builder.read(name, variable)
}
