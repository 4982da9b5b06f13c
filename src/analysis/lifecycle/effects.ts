// The functions whose results Cordis collects as disposers, and what they hand over.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, branchesOf, classOfMethod, isClass, isNullish, parentOf, type Call, type Fn, type Node, type NodeOf,
} from '../syntax/ast.js'
import { originsOf } from '../syntax/origins.js'
import { calleeOf, functionOf, resolve, returnsOf } from '../syntax/resolve.js'
import { pushTo } from '../syntax/syntax-index.js'
import { cordisCalls } from '../values/calls.js'
import { internOwner, type Owner } from '../values/owners.js'
import { pluginsOf, type Plugin } from './plugins.js'
import { initOf } from './service-classes.js'

export interface Body {
  fn: Fn
  /** Only an `effect` runs its disposers in order. */
  kind: 'effect' | 'plugin' | 'init'
  owner: Owner
  /** The `ctx.effect` call. */
  call?: Call
  plugin?: Plugin
  /** Cordis never sees the result. */
  dropsResult: boolean
}

/** Something that a body returns or yields. */
export interface Handover {
  value: Node
  /** The `yield`, the `return` or the expression body. */
  site: Node
  /** The `yield` of the outermost generator that leads here, which gives it its place in the order. */
  position: Node
  order: number
}

type Unordered = Omit<Handover, 'order'>

/** Generators that each delegate twice would double the list of yields at every level. */
const MAX_DELEGATED_YIELDS = 100

/** Cordis 4 calls a plugin with `new` if it can; Cordis 3 ignores the result of every plugin. */
function dropsResult(file: FileModel, fn: Fn, plugin: Plugin): boolean {
  const parent = parentOf(fn)
  const isMethod = (parent.type === 'Property' && parent.method) || (!!classOfMethod(fn) && parent.type === 'MethodDefinition')
  const isCalledWithNew = fn.type !== 'ArrowFunctionExpression' && !fn.async && !fn.generator && !isMethod && !plugin.isBound
  return isCalledWithNew || file.runsOnly('cordis-3')
}

/** `() => steps()` hands Cordis the generator of `steps`, which then counts as the body. */
function withDelegates(file: FileModel, body: Body): Body[] {
  const results = body.fn.generator || body.fn.async || body.dropsResult ? [] : returnsOf(file, body.fn)
  return [body, ...results.flatMap(branchesOf).flatMap(result => generatorCalledBy(file, result) ?? []).map(fn => ({ ...body, fn }))]
}

function generatorCalledBy(file: FileModel, node: Node): Fn | undefined {
  const call = resolve(file, node)
  const callee = call.type === 'CallExpression' ? calleeOf(file, call) : undefined
  return callee?.generator ? callee : undefined
}

export const effectBodiesOf: Question<void, Body[]> = question([], file => cordisCalls(file, ['effect']).flatMap(({ call, owner }) => {
  const argument = argumentOf(call, 0)
  const fn = argument && functionOf(file, argument)
  // Cordis 3 never runs a generator.
  if (!fn || (fn.generator && file.runsOnly('cordis-3'))) return []
  return withDelegates(file, { fn, kind: 'effect', owner, call, dropsResult: false })
}))

export const pluginBodiesOf: Question<void, Body[]> = question([], file => pluginsOf(file).flatMap(plugin => {
  const { node } = plugin
  const owner = internOwner(file, { kind: 'plugin', node })
  if (!isClass(node)) return withDelegates(file, { fn: node, kind: 'plugin', owner, plugin, dropsResult: dropsResult(file, node, plugin) })
  const fn = initOf(file, node)
  return fn ? withDelegates(file, { fn, kind: 'init', owner, plugin, dropsResult: false }) : []
}))

/** The bodies whose results Cordis collects. */
export function bodiesOf(file: FileModel): Body[] {
  return [...effectBodiesOf(file), ...pluginBodiesOf(file).filter(body => !body.dropsResult)]
}

export function generatorBodiesOf(file: FileModel): Body[] {
  return bodiesOf(file).filter(({ fn }) => fn.generator)
}

/** The bodies that each function serves as. */
export const bodiesByFunction: Question<void, Map<Fn | undefined, Body[]>> = question(new Map(), file => {
  const bodies = new Map<Fn | undefined, Body[]>()
  for (const body of bodiesOf(file)) pushTo(bodies, body.fn, body)
  return bodies
})

/** A generator and those that it runs with `yield*`. */
export function generatorsOf(file: FileModel, fn: Fn): Fn[] {
  const generators = new Set([fn])
  for (const generator of generators) {
    for (const { delegate, argument } of file.syntax.own(generator, 'YieldExpression')) {
      const inner = delegate && argument ? generatorCalledBy(file, argument) : undefined
      if (inner) generators.add(inner)
    }
  }
  return [...generators]
}

const yieldsOf: Question<Fn, Unordered[]> = question([], (file, fn) =>
  file.syntax.own(fn, 'YieldExpression').flatMap(site => yieldedAt(file, site)))

function yieldedAt(file: FileModel, site: NodeOf<'YieldExpression'>): Unordered[] {
  if (!site.argument) return []
  if (!site.delegate) return branchesOf(site.argument).map(value => ({ value, site, position: site }))
  const generator = generatorCalledBy(file, site.argument)
  if (generator) return yieldsOf(file, generator).slice(0, MAX_DELEGATED_YIELDS).map(handover => ({ ...handover, position: site }))
  const list = resolve(file, site.argument)
  if (list.type !== 'ArrayExpression') return []
  return list.elements.flatMap(value => value && value.type !== 'SpreadElement' ? [{ value, site, position: site }] : [])
}

/** In source order, one for each arm of a conditional. What a generator returns is collected like what it yields. */
export const handoversOf: Question<Fn, Handover[]> = question([], (file, fn) => {
  const returned = returnsOf(file, fn).flatMap(result => {
    const site = result === fn.body ? result : result.parent!
    return branchesOf(result).map(value => ({ value, site, position: site }))
  })
  return [...yieldsOf(file, fn), ...returned]
    .filter(({ value }) => !isNullish(value))
    .sort((a, b) => a.position.range[0] - b.position.range[0])
    .map((handover, order) => ({ ...handover, order }))
})

/** The local functions that an expression may be, or hold as an array. */
export function functionsIn(file: FileModel, node: Node): Fn[] {
  return originsOf(file, node)
    .flatMap(origin => origin.type === 'ArrayExpression' ? origin.elements.flatMap(each => each ? originsOf(file, each) : []) : [origin])
    .flatMap(origin => functionOf(file, origin) ?? [])
}

/** The functions of this file that Cordis calls, and waits for, on unload. */
export const cleanupsOf: Question<void, Map<Fn, Body>> = question(new Map(), file => new Map(bodiesOf(file)
  .flatMap(body => handoversOf(file, body.fn).flatMap(({ value }) => functionsIn(file, value)).map(fn => [fn, body] as const))))
