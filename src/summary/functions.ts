// Summarises functions and classes.
import { exitOf, keyOf, unwrap, type Class, type Fn as FunctionNode, type Node, type NodeOf } from '../syntax/ast.js'
import { declaredTypeOf, declareTypeParameters, signatureOf, typeNamed, typeOf } from './annotations.js'
import type { Builder, Doc } from './builder.js'
import { hoistVariables } from './hoisting.js'
import { assign, declarePattern, keyOrOp } from './patterns.js'
import type { ClassSummary, Entry, Fn, Op, Type } from './vocabulary.js'

/** The key under which a class keeps the function that initialises its fields. */
export const FIELDS = '@fields'

type Field = NodeOf<'PropertyDefinition' | 'AccessorProperty'>

export function functionOp(builder: Builder, node: FunctionNode, name?: string, form?: Fn['form']): Op {
  builder.noteDoc(node)
  const { doc } = builder
  builder.doc = undefined
  const define = (): Op => {
    const kind = form ?? (node.type === 'ArrowFunctionExpression' ? 'arrow' : 'function')
    const fn = builder.inFunction(node, kind, node.id?.name ?? name, each => readFunction(builder, node, each, doc))
    return builder.emit('function', node, undefined, undefined, fn)
  }
  return node.type === 'FunctionExpression' ? withOwnName(builder, node, define) : define()
}

/** The name of a function or class expression is a variable that only its own code sees. */
function withOwnName(builder: Builder, { id }: FunctionNode | Class, define: () => Op): Op {
  if (!id) return define()
  return builder.inScope(() => {
    const variable = builder.declare(id.name, 'function')
    const op = define()
    builder.write(id, variable, op, 'function')
    op.user = undefined
    return op
  })
}

function readFunction(builder: Builder, node: FunctionNode, fn: Fn, doc: Doc | undefined): void {
  declareTypeParameters(builder, node.typeParameters)
  fn.isAsync = node.async
  fn.isGenerator = node.generator
  fn.returnType = typeOf(builder, node.returnType)
  const parameters = node.params.filter(parameter => parameter.type !== 'Identifier' || parameter.name !== 'this')
  for (const parameter of parameters) declarePattern(builder, parameter, 'parameter')
  for (const [index, parameter] of parameters.entries()) readParameter(builder, parameter, index, doc)
  const { body } = node
  if (body.type === 'BlockStatement') {
    fn.length = body.body.length
    fn.fallsOff = !exitOf(body)
    hoistVariables(builder, body.body)
    builder.statements(body.body)
  } else {
    fn.length = 1
    fn.hasExpressionBody = true
    fn.fallsOff = false
    returnOp(builder, body, builder.expression(body))
  }
}

export function returnOp(builder: Builder, node: Node, value: Op): void {
  const { isAsync, isGenerator, returnType } = builder.fn
  if (!isAsync && !isGenerator) value.type ??= returnType
  builder.emit('return', node, value)
}

function readParameter(builder: Builder, written: Node, index: number, doc: Doc | undefined): void {
  const parameter = written.type === 'TSParameterProperty' ? written.parameter : written
  const pattern = parameter.type === 'RestElement' ? parameter.argument : parameter
  const target = pattern.type === 'AssignmentPattern' ? pattern.left : pattern
  const op = builder.emit(parameter.type === 'RestElement' ? 'rest' : 'parameter', target, undefined, undefined, index)
  const variable = target.type === 'Identifier' ? builder.lookUp(target.name) : undefined
  builder.doc = undefined
  builder.noteDoc(target)
  op.type =
    declaredTypeOf(builder, target as NodeOf<'Identifier'>) ?? (variable && doc?.parameters.get(variable.name)) ?? docTypeOf(builder)
  if (variable) variable.type = op.type
  builder.fn.parameters.push({ op, variable, isOptional: target !== parameter || op.type?.kind === 'optional' })
  assign(builder, target, pattern, op, 'parameter')
  if (written !== parameter && variable) builder.set(target, builder.emit('this', target), variable.name, builder.read(target, variable))
}

export function docTypeOf(builder: Builder): Type | undefined {
  return builder.doc?.type
}

export function entryOp(builder: Builder, node: Node, key: string | Op, value: Op, detail: Entry['detail']): Entry {
  return typeof key === 'string'
    ? builder.emit('entry', node, value, key, detail)
    : builder.emit('entry', node, value, undefined, detail, [key])
}

export function classOp(builder: Builder, node: Class, name?: string): Op {
  return node.type === 'ClassExpression' ? withOwnName(builder, node, () => readClass(builder, node, name)) : readClass(builder, node, name)
}

function readClass(builder: Builder, node: Class, name: string | undefined): Op {
  const { class: outer, typeParameters } = builder
  declareTypeParameters(builder, node.typeParameters)
  const base = node.superClass ? builder.expression(node.superClass) : undefined
  const summary: ClassSummary = {
    name: node.id?.name ?? name,
    isAbstract: !!node.abstract,
    fields: new Set(),
    memberTypes: memberTypesOf(builder, node),
    decorators: [node, ...node.body.body].flatMap(decoratorsOf).map(({ expression }) => builder.expression(expression)),
    decoratedKeys: new Set(node.body.body.flatMap(member => decoratorsOf(member).length > 0 ? keyOf(member) ?? [] : [])),
  }
  if (summary.name) {
    const baseType = node.superClass ? typeNamed(builder, unwrap(node.superClass)) ?? { kind: 'all', parts: [undefined] } : undefined
    builder.file.types.set(summary.name, { kind: 'class', members: summary.memberTypes, base: baseType })
  }
  builder.class = summary
  const entries = node.body.body.flatMap(member => entryOfMember(builder, member) ?? [])
  const fields = node.body.body.filter((member): member is Field => isField(member) && !member.static && !!member.value)
  if (fields.length > 0) entries.push(fieldsEntry(builder, node, fields))
  const op = builder.emit('class', node, base, undefined, summary, entries)
  for (const member of node.body.body) if (member.type === 'StaticBlock') readStaticBlock(builder, member, op)
  builder.class = outer
  builder.typeParameters = typeParameters
  return op
}

/** It runs as a part of the code around the class, so its `this` is kept as a variable. */
function readStaticBlock(builder: Builder, block: NodeOf<'StaticBlock'>, cls: Op): void {
  builder.inScope(() => {
    builder.write(block, builder.declare('this', 'const'), cls, 'const')
    cls.user = undefined
    hoistVariables(builder, block.body)
    builder.statements(block.body)
  })
}

function decoratorsOf(node: Node): NodeOf<'Decorator'>[] {
  return ('decorators' in node && node.decorators) || []
}

function isField(member: Node): member is Field {
  return member.type === 'PropertyDefinition' || member.type === 'AccessorProperty'
}

function memberTypesOf(builder: Builder, node: Class): Map<string, Type | undefined> {
  const types = new Map<string, Type | undefined>()
  for (const member of node.body.body) {
    const key = keyOf(member)
    if (key === undefined || !('static' in member) || member.static) continue
    if ('typeAnnotation' in member) types.set(key, declaredTypeOf(builder, member))
    else if ('kind' in member && member.kind === 'method') types.set(key, signatureOf(builder, member.value, true))
  }
  return types
}

function entryOfMember(builder: Builder, member: Node): Entry | undefined {
  builder.doc = undefined
  builder.noteDoc(member)
  if (member.type === 'MethodDefinition' && member.value.type === 'FunctionExpression') {
    const { kind, value } = member
    const key = keyOrOp(builder, member)
    const method = functionOp(builder, value, keyOf(member), kind === 'constructor' ? kind : 'method')
    return entryOp(builder, member, key, method, { isStatic: member.static, accessor: kind === 'get' || kind === 'set' ? kind : undefined })
  } else if (isField(member) && member.static && member.value) {
    return entryOp(builder, member, keyOrOp(builder, member), builder.expression(member.value, keyOf(member)), { isStatic: true })
  }
  return undefined
}

function fieldsEntry(builder: Builder, node: Class, fields: Field[]): Entry {
  const fn = builder.inFunction(node.body, 'fields', undefined, () => {
    for (const field of fields) {
      builder.set(field, builder.emit('this', field.key), keyOrOp(builder, field), builder.expression(field.value!, keyOf(field)))
    }
  })
  return entryOp(builder, node.body, FIELDS, builder.emit('function', node.body, undefined, undefined, fn), { isStatic: false })
}
