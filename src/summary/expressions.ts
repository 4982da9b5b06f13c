// Summarises expressions.
import { isFunction, keyOf, lastNameOf, literalString, unwrap, type Node, type NodeOf } from '../syntax/ast.js'
import { typeOf } from './annotations.js'
import type { Builder } from './builder.js'
import { classOp, entryOp, functionOp } from './functions.js'
import { markupOp } from './markup.js'
import { assign, keyOrOp } from './patterns.js'
import type { Op } from './vocabulary.js'

/** A longer string is prose, and no name of a service, an event or a member. */
const MAX_CONSTANT_LENGTH = 120
/** What compilers put around a `require`, or around a module's exports. */
const INTEROP = /^_+(?:toESM|toCommonJS|importDefault|importStar|interopRequire\w+)$/
const OWN_ENTRY = { isStatic: false }

export function expression(builder: Builder, node: Node, name?: string): Op {
  switch (node.type) {
    case 'Identifier':
      return nameOp(builder, node)
    case 'Literal':
      if ('regex' in node && node.regex)
        return builder.emit('new', node, builder.emit('global', node, undefined, 'RegExp'), undefined, false)
      return constantOp(builder, node, node.value)
    case 'MemberExpression':
      return builder.get(node, expression(builder, node.object), keyOrOp(builder, node), node.optional)
    case 'CallExpression':
    case 'NewExpression':
      return invocationOp(builder, node)
    case 'ThisExpression':
      return thisOp(builder, node)
    case 'MetaProperty':
      return node.meta.name === 'new' ? builder.get(node, thisOp(builder, node), 'constructor') : builder.emit('unknown', node)
    case 'Super':
      return builder.emit('super', node)
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
    case 'FunctionDeclaration':
      return functionOp(builder, node, name)
    case 'ClassExpression':
    case 'ClassDeclaration':
      return classOp(builder, node, name)
    case 'ObjectExpression':
      return builder.emit('object', node, undefined, undefined, undefined, node.properties.map(property => propertyOp(builder, property)))
    case 'ArrayExpression':
      return builder.emit('array', node, undefined, undefined, undefined,
        node.elements.map(element => element ? expression(builder, element) : builder.literal(node, undefined)))
    case 'SpreadElement':
      return builder.emit('spread', node, expression(builder, node.argument))
    case 'TemplateLiteral':
      return templateOp(builder, node)
    case 'TaggedTemplateExpression':
      return builder.emit('call', node, expression(builder, node.tag), undefined, false,
        [builder.emit('unknown', node.quasi), ...node.quasi.expressions.map(each => expression(builder, each))])
    case 'UnaryExpression':
      return unaryOp(builder, node)
    case 'BinaryExpression':
      return binaryOp(builder, node)
    case 'UpdateExpression':
      return assign(
        builder,
        node,
        node.argument,
        compute(builder, node, node.operator, [expression(builder, node.argument)]),
        node.operator,
      )
    case 'AssignmentExpression':
      return assignmentOp(builder, node)
    case 'LogicalExpression':
      return logicalOp(builder, node, node.operator, node.left, () => expression(builder, node.right), node.right)
    case 'ConditionalExpression': {
      const test = builder.emit('test', node.test, expression(builder, node.test)).subject
      const arms = [node.consequent, node.alternate]
        .map((arm, index) => builder.inRegion(builder.enter('branch', arm, test, index === 0), () => expression(builder, arm)))
      return builder.emit('either', node, undefined, '?:', undefined, arms)
    }
    case 'SequenceExpression':
      return node.expressions.map(each => expression(builder, each)).at(-1)!
    case 'AwaitExpression':
      return builder.emit('await', node, expression(builder, node.argument))
    case 'YieldExpression':
      return builder.emit('yield', node, node.argument ? expression(builder, node.argument) : undefined, undefined, node.delegate)
    case 'ImportExpression': {
      const specifier = literalString(node.source)
      return specifier === undefined ? builder.emit('unknown', node) : builder.import(node, specifier, 'promise')
    }
    case 'TSAsExpression':
    case 'TSTypeAssertion': {
      const op = expression(builder, node.expression, name)
      op.type = typeOf(builder, node.typeAnnotation) ?? op.type
      return op
    }
    case 'ChainExpression':
    case 'TSNonNullExpression':
    case 'TSSatisfiesExpression':
    case 'TSInstantiationExpression':
      return expression(builder, node.expression, name)
    case 'JSXElement':
    case 'JSXFragment':
      return markupOp(builder, node)
    default:
      return builder.emit('unknown', node)
  }
}

function nameOp(builder: Builder, node: NodeOf<'Identifier'>): Op {
  const variable = builder.lookUp(node.name)
  if (variable) return builder.read(node, variable)
  if (node.name === 'undefined') return builder.literal(node, undefined)
  return node.name === 'arguments'
    ? builder.emit('rest', node, undefined, undefined, 0)
    : builder.emit('global', node, undefined, node.name)
}

/** A static block has its class in a variable of that name. */
function thisOp(builder: Builder, node: Node): Op {
  const variable = builder.lookUp('this')
  let { fn } = builder
  while (fn !== variable?.fn && fn.form === 'arrow') fn = fn.parent!
  return fn === variable?.fn ? builder.read(node, variable) : builder.emit('this', node)
}

function compute(builder: Builder, node: Node, operator: string, operands: Op[]): Op {
  return builder.emit('compute', node, undefined, operator, undefined, operands)
}

function constantOp(builder: Builder, node: Node, value: unknown): Op {
  const isKept = typeof value === 'string' ? value.length <= MAX_CONSTANT_LENGTH : typeof value !== 'bigint'
  return isKept ? builder.literal(node, value as string | number | boolean | null) : compute(builder, node, 'text', [])
}

function templateOp(builder: Builder, node: NodeOf<'TemplateLiteral'>): Op {
  const [head, ...parts] = node.quasis.map(({ value }) => value.cooked ?? '')
  if (parts.length === 0) return constantOp(builder, node, head)
  const operands = [constantOp(builder, node.quasis[0]!, head)]
  for (const [index, part] of parts.entries()) {
    operands.push(expression(builder, node.expressions[index]!))
    if (part) operands.push(constantOp(builder, node.quasis[index + 1]!, part))
  }
  return compute(builder, node, '+', operands)
}

function unaryOp(builder: Builder, node: NodeOf<'UnaryExpression'>): Op {
  const target = unwrap(node.argument)
  if (node.operator === 'delete' && target.type === 'MemberExpression') {
    const [object, key] = [expression(builder, target.object), keyOrOp(builder, target)]
    return typeof key === 'string'
      ? builder.emit('delete', node, object, key)
      : builder.emit('delete', node, object, undefined, undefined, [key])
  }
  const operand = expression(builder, node.argument)
  return node.operator === 'void' ? builder.literal(node, undefined) : compute(builder, node, node.operator, [operand])
}

/** A long sum of strings is a deep tree, so it is read in a loop. */
function binaryOp(builder: Builder, node: NodeOf<'BinaryExpression'>): Op {
  const terms: Node[] = []
  let left: Node = node
  do {
    terms.push(left.right)
    left = left.left
  } while (node.operator === '+' && left.type === 'BinaryExpression' && left.operator === '+')
  return compute(builder, node, node.operator, [left, ...terms.reverse()].map(term => expression(builder, term)))
}

function logicalOp(builder: Builder, node: Node, operator: '&&' | '||' | '??', left: Node, readRight: () => Op, right: Node): Op {
  const test = expression(builder, left)
  const other = builder.inRegion(builder.enter('branch', right, test, operator === '&&'), readRight)
  return builder.emit('either', node, undefined, operator, undefined, [test, other])
}

function assignmentOp(builder: Builder, node: NodeOf<'AssignmentExpression'>): Op {
  const { left, operator, right } = node
  const store = (): Op => assign(builder, node, left, expression(builder, right, lastNameOf(left)), operator)
  if (operator === '=') return store()
  const logical = operator.slice(0, -1)
  if (logical === '&&' || logical === '||' || logical === '??') return logicalOp(builder, node, logical, left, store, node)
  return assign(builder, node, left, compute(builder, node, operator, [expression(builder, left), expression(builder, right)]), operator)
}

function propertyOp(builder: Builder, node: NodeOf<'Property' | 'SpreadElement'>): Op {
  if (node.type === 'SpreadElement') return expression(builder, node)
  builder.noteDoc(node)
  const { kind, value } = node
  const key = keyOrOp(builder, node)
  const isMethod = (node.method || kind !== 'init') && isFunction(value)
  const op = isMethod ? functionOp(builder, value, keyOf(node), 'method') : expression(builder, value, keyOf(node))
  return entryOp(builder, node, key, op, kind === 'init' ? OWN_ENTRY : { isStatic: false, accessor: kind })
}

function invocationOp(builder: Builder, node: NodeOf<'CallExpression' | 'NewExpression'>): Op {
  const [callee, first] = [unwrap(node.callee), node.arguments[0]]
  if (callee.type === 'Identifier' && first) {
    const specifier = callee.name === 'require' ? literalString(first) : undefined
    if (specifier !== undefined) return builder.import(node, specifier, 'namespace')
    if (INTEROP.test(callee.name)) return expression(builder, first)
    if (node.arguments.length === 2 && isGetterTable(node.arguments[1]!) && isExportsObject(builder, first))
      return exportGetters(builder, first, node.arguments[1])
  }
  const subject = expression(builder, node.callee)
  const operands = node.arguments.map(argument => expression(builder, argument))
  return builder.emit(
    node.type === 'NewExpression' ? 'new' : 'call',
    node,
    subject,
    undefined,
    'optional' in node && node.optional,
    operands,
  )
}

function getterResultOf(entry: Node): Node | undefined {
  if (entry.type !== 'Property' || entry.value.type !== 'ArrowFunctionExpression') return undefined
  const { params, body } = entry.value
  return params.length === 0 && unwrap(body).type === 'Identifier' ? body : undefined
}

/** Bundlers list a module's exports as `__export(exports, { apply: () => apply })`. */
function isGetterTable(node: Node): boolean {
  const table = unwrap(node)
  return table.type === 'ObjectExpression' && table.properties.some(entry => keyOf(entry) === 'apply' || keyOf(entry) === 'default')
    && table.properties.every(getterResultOf)
}

/** `exports`, or the `{}` that stands for a bundled module. What picks from a table of cases is given neither. */
function isExportsObject(builder: Builder, node: Node): boolean {
  const name = lastNameOf(node) ?? ''
  return name === 'exports' || !!builder.lookUp(name)?.writes.some(({ subject }) => subject.kind === 'object' && !subject.operands.length)
}

function exportGetters(builder: Builder, target: Node, table: Node | undefined): Op {
  const exports = expression(builder, target)
  for (const entry of (unwrap(table!) as NodeOf<'ObjectExpression'>).properties) {
    builder.set(entry, exports, keyOf(entry) ?? '', expression(builder, getterResultOf(entry)!), 'export')
  }
  return builder.literal(target, undefined)
}
