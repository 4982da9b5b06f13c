// What is kept of a file: plain data, with no tree nodes in it. Each function is a list of operations in the order in which they run.

export type Constant = string | number | boolean | null | undefined

interface Step {
  fn: Fn
  /** Its place in `fn.ops`. */
  index: number
  start: number
  end: number
  region: Region | undefined
  /** The operation that takes the result. None where it is thrown away. */
  user: Op | undefined
  /** What an annotation, a cast or JSDoc says of the result. */
  type: Type | undefined
  /** Whether the file uses the result as only a context is used: in any package, or in one that uses Cordis. */
  usedAsContext: 'certainly' | 'likely' | undefined
}

/** Every operation has the same fields, which keeps the engine's loop over them fast. */
interface Operation<Kind, Subject extends keyof Subjects = 'none', Key = undefined, Detail = undefined> extends Step {
  kind: Kind
  subject: Subjects[Subject]
  key: Key
  operands: readonly Op[]
  detail: Detail
}

interface Subjects {
  none: undefined
  one: Op
  optional: Op | undefined
}

/** Undefined where it is computed: the last operand then gives it. */
type Key = string | undefined

export type Literal = Operation<'literal', 'none', undefined, Constant>
export type Read = Operation<'read', 'none', undefined, Variable>
/** `key` is the operator, or the keyword of the declaration. */
export type Write = Operation<'write', 'one', string, Variable>
/** `detail` is whether it is written with `?.`. */
export type Get = Operation<'get', 'one', Key, boolean>
/** The first operand is the value. `detail` is the operator, or `export`. */
export type Store = Operation<'set', 'one', Key, string>
export type Invocation = Operation<'call' | 'new', 'one', undefined, boolean>
/** A member of an object literal or of a class, whose value is `subject`. */
export type Entry = Operation<'entry', 'one', Key, { isStatic: boolean, accessor?: 'get' | 'set' }>
export type FunctionOp = Operation<'function', 'none', undefined, Fn>
/** `subject` is the base class, and the operands are entries. */
export type ClassOp = Operation<'class', 'optional', undefined, ClassSummary>
/** `detail` is whether it is `yield*`. */
export type Yield = Operation<'yield', 'optional', undefined, boolean>

export interface OpKinds {
  literal: Literal
  read: Read
  write: Write
  get: Get
  set: Store
  delete: Operation<'delete', 'one', Key>
  call: Invocation
  new: Invocation
  entry: Entry
  function: FunctionOp
  class: ClassOp
  yield: Yield
  global: Operation<'global', 'none', string>
  this: Operation<'this'>
  super: Operation<'super'>
  /** The module's own namespace. An operand is a module that it re-exports whole. */
  exports: Operation<'exports'>
  unknown: Operation<'unknown'>
  /** `detail` is the position. `rest` takes all arguments from there on. */
  parameter: Operation<'parameter', 'none', undefined, number>
  rest: Operation<'rest', 'none', undefined, number>
  /** `key` is the specifier. */
  import: Operation<'import', 'none', string, 'namespace' | 'default' | 'promise'>
  object: Operation<'object'>
  array: Operation<'array'>
  spread: Operation<'spread', 'one'>
  /** Each element of `subject` in turn. */
  element: Operation<'element', 'one'>
  /** One of the operands, chosen by `key`. */
  either: Operation<'either', 'none', '?:' | '&&' | '||' | '??' | 'default'>
  /** A primitive that the operator `key` makes of the operands. A template is `+`. */
  compute: Operation<'compute', 'none', string>
  /** `subject` decides a branch or a loop. */
  test: Operation<'test', 'one'>
  await: Operation<'await', 'one'>
  return: Operation<'return', 'one'>
  throw: Operation<'throw', 'one'>
  /** It leaves a loop, and `key` is its label. One that only ends a `case` is not kept. */
  break: Operation<'break', 'none', string | undefined>
}

export type Op = OpKinds[keyof OpKinds]

/** A part of a function that does not simply run once. */
export interface Region {
  /** A `guarded` region is the rest of a block after `if (…) return`. */
  kind: 'branch' | 'guarded' | 'case' | 'loop' | 'try' | 'catch' | 'finally'
  parent: Region | undefined
  start: number
  end: number
  /** What decides whether it runs. For a loop over a collection, that collection. */
  test: Op | undefined
  /** The truth of `test` with which it runs. */
  when: boolean | undefined
  /** How its last statement leaves it. */
  exit: 'return' | 'throw' | 'break' | undefined
  attempt: Attempt | undefined
}

/** A `try` statement. */
export interface Attempt {
  start: number
  end: number
  block?: Region
  handler?: Region
  finalizer?: Region
}

export interface Variable {
  name: string
  fn: Fn
  /** Its place among the variables of `fn`. */
  slot: number
  kind: 'const' | 'let' | 'var' | 'parameter' | 'function' | 'class' | 'import'
  type: Type | undefined
  isExported: boolean
  /** Where its block ends. Known only for what a block declares. */
  scopeEnd: number
  reads: Read[]
  writes: Write[]
}

export interface Parameter {
  op: Op
  /** None for a pattern. */
  variable: Variable | undefined
  isOptional: boolean
}

export interface Fn {
  file: FileSummary
  parent: Fn | undefined
  start: number
  end: number
  /** Its own name, or that of the variable or member that it is written for. */
  name: string | undefined
  /** `fields` gives the fields of a class their first values. */
  form: 'module' | 'function' | 'arrow' | 'method' | 'constructor' | 'fields'
  isAsync: boolean
  isGenerator: boolean
  hasExpressionBody: boolean
  /** How many statements its body has. */
  length: number
  /** Whether it can run to its closing brace, and so return nothing. */
  fallsOff: boolean
  parameters: Parameter[]
  returnType: Type | undefined
  /** The class in whose body it stands, however deep. */
  class: ClassSummary | undefined
  ops: Op[]
  variables: Variable[]
  attempts: Attempt[]
}

export interface ClassSummary {
  name: string | undefined
  isAbstract: boolean
  /** The members that its code assigns to `this`. */
  fields: Set<string>
  memberTypes: Map<string, Type | undefined>
  /** Those of the class and of its members. */
  decorators: Op[]
  decoratedKeys: Set<string>
}

export type Type =
  /** `Context`, or `cordis.Context` with a qualifier. */
  | { kind: 'named', file: FileSummary, name: string, qualifier?: string }
  | { kind: 'imported', file: FileSummary, specifier: string, name: string }
  /** `isOpen` where it has an index signature. */
  | { kind: 'members', members: Map<string, Type | undefined>, isOpen: boolean }
  | { kind: 'class', members: Map<string, Type | undefined>, base: Type | undefined }
  | { kind: 'function', returns: Type | undefined, isMethod: boolean }
  | { kind: 'promise' | 'list' | 'optional', of: Type | undefined }
  | { kind: 'all', parts: (Type | undefined)[] }
  | { kind: 'primitive' | 'nothing' }

export interface FileSummary {
  path: string
  text: string
  /** The module's own code comes first. */
  functions: Fn[]
  /** Every module that it names, for values or for types. */
  specifiers: Set<string>
  /** The modules that it loads. */
  loads: Set<string>
  isEsModule: boolean
  /** It assigns to `module.exports`. */
  replacesExports: boolean
  /** The reads of members, by key. */
  members: Map<string, Get[]>
  /** The types that it declares, imports or exports, by name. */
  types: Map<string, Type | undefined>
  /** The modules of `export * from`. */
  stars: string[]
}
