// Reads and writes the members of any value.
import { PLUGIN_KEYS } from '../cordis/api.js'
import { CORDIS_4_MEMBERS } from '../cordis/members.js'
import { KOISHI_DURATIONS } from '../cordis/platform.js'
import { isForeignType } from './declared-types.js'
import { contextOf, cordisMemberOf, createFiber, disposerOfFiber, opaqueFiberOf } from './fibers.js'
import { ANY_KEY, childOf, globalOf, meaningOf, serviceBehind } from './foreign.js'
import type { Link } from './link.js'
import {
  createCell, isAt, isLocalFunction, isPrimitive, NONE, platformPathOf, union, type Cell, type Closure, type Foreign, type Frame,
  type List, type Obj, type Site, type Value, type Values,
} from './values.js'

/** How many bases and spread objects a member is looked for in. */
const MAX_INHERITED = 16
const INDEX = /^\d+$/

export function cellOf(holder: Value, key: string): Cell {
  const members = holder.members ??= new Map<string, Cell>()
  let cell = members.get(key)
  if (!cell) {
    members.set(key, cell = createCell())
    cell.escapedAt = holder.escapedAt
  }
  return cell
}

export function providedCell(link: Link, name: string): Cell {
  let cell = link.provided.get(name)
  if (!cell) link.provided.set(name, cell = createCell())
  return cell
}

export function createObject(form: Obj['form'], { frame, op }: Site): Obj {
  return {
    kind: 'object', form, site: { frame, op }, members: new Map(), inherits: undefined, hasFunctions: form !== 'literal',
    escapedAt: undefined, all: undefined, class: undefined,
  }
}

export function prototypeOf(closure: Closure): Obj {
  return closure.prototype ??= createObject('prototype', closure.site)
}

export function inherit(link: Link, site: Site, heir: Value, values: Values): void {
  const bases = values.filter(value => !isPrimitive(value) && value !== heir)
  link.add(site, heir.inherits ??= createCell(), bases)
  if (heir.escapedAt) link.escape(heir.escapedAt, bases)
}

/** A Service as Cordis hands it to callers: the same members, but their context. */
export function viewOf(instance: Obj): Obj {
  if (instance.view) return instance.view
  const provider = instance.members!.get('ctx')?.values.find(value => value.kind === 'context')?.fiber
  const view: Obj = { ...instance, viewOf: instance, members: new Map(), inherits: undefined }
  view.members!.set('ctx', createCell([contextOf(createFiber('caller', provider))]))
  return instance.view = view
}

/** Everything that a member may be. With no frame, it only looks: nothing is run, and nothing is told of later changes. */
export function memberOf(link: Link, site: Site | undefined, value: Value, key: string): Values {
  const frame = site?.frame
  switch (value.kind) {
    case 'constant':
      return value.value == null ? NONE : link.primitive
    case 'primitive':
      return link.primitive
    case 'foreign':
      return foreignMemberOf(link, frame, value, key)
    case 'list':
      return listMemberOf(link, frame, value, key)
    case 'object':
      if (value.viewOf && key === 'ctx') return cellOf(value, key).values
      if (key === 'constructor' && value.class) return [value.class]
      return ownOrInherited(link, site, value.viewOf ?? value, key, value)
    case 'closure':
    case 'class':
      if (key === 'prototype') return [value.kind === 'class' ? value.prototype : prototypeOf(value)]
      return ownOrInherited(link, site, value, key, value)
    case 'context': {
      if (key === ANY_KEY) return link.unknowns
      if (key === 'app' && site && link.runsOnly(site.op, 'cordis-3')) return [cordisMemberOf(link, value, 'root')!]
      const member = cordisMemberOf(link, value, key)!
      if (site && !CORDIS_4_MEMBERS.has(key)) link.contextReads.push(site)
      return member.kind === 'foreign' ? union([member], link.read(frame, providedCell(link, key))) : [member]
    }
    case 'bound':
    case 'promise':
    case 'resolver':
    case 'disposer':
    case 'method':
      return value.members?.get(key)?.values ?? link.unknowns
    default:
      return [cordisMemberOf(link, value, key) ?? link.unknown]
  }
}

/** One of dsh's agents, from an event's payload or from the service. */
function isAgent(value: Foreign): boolean {
  return value.key === 'agent' || (value.origin === 'result' && !!serviceBehind(value)?.path?.startsWith('agents.'))
}

function foreignMemberOf(link: Link, frame: Frame | undefined, value: Foreign, key: string): Values {
  // Only a Scope has a member of this name, unless the object is plainly something else.
  if (key === 'rawDispose' && value.call?.op.kind !== 'new' && !isForeignType(link, value.type)) {
    return [disposerOfFiber(opaqueFiberOf(value))]
  }
  if (key === 'ctx' && link.surroundings.usesCordis && isAgent(value)) return [contextOf(opaqueFiberOf(childOf(link, value, key)))]
  if (key === 'ownerDocument') return [globalOf(link, 'document')]
  const duration = value.path === 'cordis.Time' ? KOISHI_DURATIONS.get(key) : undefined
  if (duration) return link.constant(duration)
  const child = [meaningOf(link, childOf(link, value, key))]
  // What is stored on a global can be found there again.
  return value.origin === 'global' && value.depth < 2 ? union(child, link.read(frame, cellOf(value, key))) : child
}

function listMemberOf(link: Link, frame: Frame | undefined, list: List, key: string): Values {
  if (key === 'length' || key === 'size') return link.primitive
  if (key !== ANY_KEY && !INDEX.test(key)) return list.members?.get(key)?.values ?? NONE
  const position = list.positions?.[Number(key)]
  return position ? union(link.read(frame, position), link.read(frame, list.added ??= createCell())) : link.read(frame, list.elements)
}

function allOf(link: Link, site: Site | undefined, holder: Value): Values {
  if (!holder.all) {
    const all = [...holder.members?.values() ?? []].reduce((values, cell) => union(values, cell.values), NONE)
    if (!site) return all
    link.add(site, holder.all = createCell(), all)
  }
  return link.read(site?.frame, holder.all)
}

function ownOrInherited(link: Link, site: Site | undefined, value: Value, key: string, self: Value): Values {
  const declared = value.members?.get(key)
  const isPlain = declared?.isDeclared && !value.members!.has(ANY_KEY)
  return isPlain ? link.read(site?.frame, declared) : searchedMember(link, site, value, key, self)
}

function searchedMember(link: Link, site: Site | undefined, value: Value, key: string, self: Value): Values {
  const frame = site?.frame
  const holders = [value]
  let found = NONE
  // A field that the class assigns is not one of an unknown base class.
  let isOwnField = false
  for (const holder of holders) {
    if (holder.kind === 'foreign') {
      const isFrameworks = key === 'ctx' && platformPathOf(holder)?.startsWith('cordis.')
      if (!isOwnField && !isFrameworks) found = union(found, foreignMemberOf(link, frame, holder, key))
      continue
    }
    if (holder.kind !== 'object' && holder.kind !== 'class' && holder.kind !== 'closure') {
      found = union(found, memberOf(link, site, holder, key))
      continue
    }
    const isPrototype = holder.kind === 'object' && holder.form === 'prototype' && holder.class
    const cell = key === ANY_KEY ? undefined : isPrototype ? holder.members!.get(key) : cellOf(holder, key)
    if (key === ANY_KEY) found = union(found, allOf(link, site, holder))
    else if (cell) found = union(found, link.read(frame, cell))
    if (key !== ANY_KEY && holder.kind === 'object' && holder.form === 'literal')
      found = union(found, link.read(frame, cellOf(holder, ANY_KEY)))
    const getter = holder.hasAccessors && site ? holder.members!.get(`get ${key}`) : undefined
    if (getter) for (const each of getter.values) found = union(found, link.perform(link.callAt(site!, 'call', each, self, [])))
    if (cell?.isDeclared || getter) continue
    if (isPrototype) isOwnField ||= holder.class!.site.op.detail.fields.has(key)
    for (const base of link.read(frame, (holder.inherits ??= createCell())))
      if (holders.length < MAX_INHERITED && !holders.includes(base)) holders.push(base)
  }
  return found
}

export function addElements(link: Link, site: Site, list: List, values: Values): void {
  link.add(site, list.elements, values)
  if (list.positions) link.add(site, list.added ??= createCell(), values)
}

export function store(link: Link, site: Site, target: Value, key: string, values: Values): void {
  if (isPrimitive(target)) return
  if (target.kind === 'list' && (key === ANY_KEY || INDEX.test(key))) return addElements(link, site, target, values)
  if (target.kind === 'foreign' || target.kind === 'context') return patch(link, site, target, key, values)
  if (key === 'prototype' && target.kind === 'closure') return inherit(link, site, prototypeOf(target), values)
  if (key === '__proto__') return inherit(link, site, target, values)
  const holder = (target.kind === 'object' && target.viewOf) || target
  const cell = cellOf(holder, key)
  // A method on a function's prototype hides that of its base.
  cell.isDeclared ||= holder.kind === 'object' && holder.form === 'prototype' && !holder.class && key !== ANY_KEY
  link.add(site, cell, values)
  holder.hasFunctions ||= values.some(isLocalFunction)
  if (holder.all) link.add(site, holder.all, values)
  if (key === 'default' || PLUGIN_KEYS.has(key)) {
    if (!cell.writers?.some(writer => isAt(writer, site))) (cell.writers ??= []).push({ frame: site.frame, op: site.op })
    if (key === 'apply' || key === 'default') link.offers.add(holder)
  }
}

/** Runs the setter that an assignment comes to, if there is one. */
function runSetter(link: Link, site: Site, target: Value, key: string, values: Values): void {
  let holder: Value | undefined = target.kind === 'object' ? target.viewOf ?? target : target.kind === 'class' ? target : undefined
  for (let steps = 0; holder && steps < MAX_INHERITED; steps++, holder = holder.inherits?.values[0]) {
    const setters = holder.hasAccessors ? holder.members!.get(`set ${key}`)?.values : undefined
    for (const setter of setters ?? NONE) link.perform(link.callAt(site, 'call', setter, target, [values]))
    if (setters) return
  }
}

/** What `target[key] = values` does. `store` alone defines a member, and runs no setter. */
export function assign(link: Link, site: Site, target: Value, key: string, values: Values): void {
  store(link, site, target, key, values)
  runSetter(link, site, target, key, values)
}

function patch(link: Link, site: Site, target: Value, key: string, values: Values): void {
  const sites = link.patches.get(target) ?? []
  if (target !== link.unknown && !sites.some(each => isAt(each, site))) sites.push({ frame: site.frame, op: site.op })
  link.patches.set(target, sites)
  if (target.kind === 'context') return link.add(site, providedCell(link, key), values)
  if (target.kind === 'foreign' && target.origin === 'global' && target.depth < 2) link.add(site, cellOf(target, key), values)
  for (const value of values) {
    // `socket.onmessage = …` adds a listener.
    if (value.kind !== 'closure' || !/^on[a-z]+$/.test(key)) link.escape(site, [value])
    else link.perform(link.callAt(site, 'callback', value, target, []))
  }
}
