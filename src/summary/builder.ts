// The state of summarising one file: the function, region and scope that the walk is in.
import type { Node } from '../syntax/ast.js'
import type { Attempt, ClassSummary, Constant, FileSummary, Fn, Op, OpKinds, Region, Type, Variable, Write } from './vocabulary.js'

/** A node of any parser, or a bare place. */
export type Span = { start: number, end: number } | { range: readonly [number, number] }

export const startOf = (span: Span): number => 'start' in span ? span.start : span.range[0]
export const endOf = (span: Span): number => 'end' in span ? span.end : span.range[1]

const NO_OPERANDS: readonly Op[] = []

interface Scope {
  parent: Scope | undefined
  variables: Map<string, Variable>
}

/** The parts of the walk call each other through this, so that their files need not import each other. */
export interface Walk {
  expression(builder: Builder, node: Node, name?: string): Op
  statements(builder: Builder, nodes: readonly Node[]): void
}

/** The types that a JSDoc comment gives: to parameters by name, and to what it stands before. */
export interface Doc {
  parameters: Map<string, Type | undefined>
  type?: Type
}

export class Builder {
  fn!: Fn
  region: Region | undefined
  class: ClassSummary | undefined
  /** The comment above the statement or member that is being read. */
  doc: Doc | undefined
  docs: ReadonlyMap<number, Doc> = new Map()
  /** The constraints of the type parameters in scope. */
  typeParameters: ReadonlyMap<string, Type | undefined> = new Map()
  /** The TypeScript namespace that `export` adds to. */
  namespace: Variable | undefined
  private scope: Scope | undefined

  constructor(readonly file: FileSummary, private readonly walk: Walk) {}

  /** `name` is what an anonymous function or class is called. */
  expression(node: Node, name?: string): Op {
    return this.walk.expression(this, node, name)
  }

  statements(nodes: readonly Node[]): void {
    this.walk.statements(this, nodes)
  }

  emit<K extends keyof OpKinds>(
    kind: K, span: Span, subject?: OpKinds[K]['subject'], key?: OpKinds[K]['key'], detail?: OpKinds[K]['detail'], operands = NO_OPERANDS,
  ): OpKinds[K] {
    const { fn, region } = this
    const op = {
      kind, fn, index: fn.ops.length, start: startOf(span), end: endOf(span), region, user: undefined, type: undefined,
      usedAsContext: undefined, subject, key, operands, detail,
    } as OpKinds[K]
    if (subject) subject.user ??= op
    for (const operand of operands) operand.user ??= op
    fn.ops.push(op)
    return op
  }

  literal(span: Span, value: Constant): Op {
    return this.emit('literal', span, undefined, undefined, value)
  }

  get(span: Span, object: Op, key: string | Op, isOptional = false): Op {
    if (typeof key !== 'string') return this.emit('get', span, object, undefined, isOptional, [key])
    const op = this.emit('get', span, object, key, isOptional)
    const reads = this.file.members.get(key)
    if (reads) reads.push(op)
    else this.file.members.set(key, [op])
    if (object.kind === 'this') op.type = this.class?.memberTypes.get(key)
    return op
  }

  set(span: Span, object: Op, key: string | Op, value: Op, operator = '='): Op {
    if (typeof key !== 'string') return this.emit('set', span, object, undefined, operator, [value, key])
    if (object.kind === 'this') this.class?.fields.add(key)
    return this.emit('set', span, object, key, operator, [value])
  }

  import(span: Span, specifier: string, form: OpKinds['import']['detail']): Op {
    this.file.specifiers.add(specifier)
    this.file.loads.add(specifier)
    return this.emit('import', span, undefined, specifier, form)
  }

  read(span: Span, variable: Variable): Op {
    const op = this.emit('read', span, undefined, undefined, variable)
    if (variable.reads.length > 0) variable.reads.push(op)
    else variable.reads = [op]
    return op
  }

  write(span: Span, variable: Variable, value: Op, operator: string): Write {
    value.type ??= variable.type
    const op = this.emit('write', span, value, operator, variable)
    if (variable.writes.length > 0) variable.writes.push(op)
    else variable.writes = [op]
    return op
  }

  lookUp(name: string): Variable | undefined {
    for (let scope = this.scope; scope; scope = scope.parent) {
      const variable = scope.variables.get(name)
      if (variable) return variable
    }
    return undefined
  }

  declare(name: string, kind: Variable['kind']): Variable {
    const { fn, scope } = this
    let variable = scope!.variables.get(name)
    if (!variable) {
      variable = { name, fn, slot: fn.variables.length, kind, type: undefined, isExported: false, scopeEnd: fn.end, reads: [], writes: [] }
      scope!.variables.set(name, variable)
      fn.variables.push(variable)
    }
    return variable
  }

  inScope<T>(read: () => T): T {
    const outer = this.scope
    this.scope = { parent: outer, variables: new Map() }
    const result = read()
    this.scope = outer
    return result
  }

  /** Starts a region, which lasts until `region` is set back. */
  enter(kind: Region['kind'], span: Span, test?: Op, when?: boolean, exit?: Region['exit'], attempt?: Attempt): Region {
    return this.region = { kind, parent: this.region, start: startOf(span), end: endOf(span), test, when, exit, attempt }
  }

  /** Reads the code of the region that was just entered, and leaves it. */
  inRegion<T>(region: Region, read: () => T): T {
    const result = read()
    this.region = region.parent
    return result
  }

  inFunction(span: Span, form: Fn['form'], name: string | undefined, read: (fn: Fn) => void): Fn {
    const { fn: parent, region, namespace, typeParameters } = this
    const fn: Fn = {
      file: this.file, parent, start: startOf(span), end: endOf(span), name, form, isAsync: false, isGenerator: false,
      hasExpressionBody: false, length: 0, fallsOff: true, parameters: [], returnType: undefined, class: this.class, ops: [],
      variables: [], attempts: [],
    }
    this.file.functions.push(fn)
    this.fn = fn
    this.region = this.namespace = undefined
    this.inScope(() => read(fn))
    this.fn = parent
    this.region = region
    this.namespace = namespace
    this.typeParameters = typeParameters
    return fn
  }

  noteDoc(node: Span): void {
    if (this.docs.size > 0) this.doc = this.docs.get(startOf(node)) ?? this.doc
  }
}
