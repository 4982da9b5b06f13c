// What a plugin leaves in objects that outlast it: a method in place of another, or a listener in a list.
import { REDEFINES, SETS_DISPATCHER } from '../cordis/platform.js'
import { keyAmong } from '../package/built-ins.js'
import { ANY_KEY, globalOf } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { identityOf, isLocalFunction, NONE, type Call, type List, type Site, type Value } from '../package/values.js'
import { calleeNameOf, callOf, opsOf, receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { callsMatching } from './foreign-calls.js'
import { optionOf } from './options.js'
import { question, type Question } from './question.js'
import { isLastingFrame, mayBeReachedByUnload } from './reach.js'
import { beside, birthFrameOf, closuresIn, onlyOf, platformCalleeAt, sitesOf, storesNamed, valuesAt } from './sites.js'
import { useOf } from './uses.js'

/** A change to a shared object, and the places that may take it back. */
export interface Change {
  site: Site
  releases: Site[]
}

const BUILT_IN_FUNCTION = /^(?:fetch|WebSocket|XMLHttpRequest|open|(?:console|history|JSON|Date|Math)\.\w+|\w+\.prototype\.\w+|process\.(?:emit\w*|exit|std\w+\.write))$/
const TAKES_OUT = ['delete', 'clear', 'splice', 'pop', 'shift', 'filter']

const holdersAt = (site: Site): readonly Value[] => valuesAt(beside(site, site.op.subject!)).map(identityOf)
const keyAt = (site: Site): string => site.op.key ?? keyAmong(valuesAt(beside(site, site.op.operands.at(-1)!)))

/** A loop over a list of names replaces them all, so the first stands for the rest. */
function firstKeyAt(site: Site): string {
  const keys = site.op.key === undefined ? valuesAt(beside(site, site.op.operands.at(-1)!)) : NONE
  return keys.length > 1 && keys.every(({ kind }) => kind === 'constant') ? keyAmong(keys.slice(0, 1)) : keyAt(site)
}

/** A service is the same one from whichever context it is read. */
function isSame(one: Value, other: Value): boolean {
  return one === other || (one.kind === 'foreign' && other.kind === 'foreign' && one.path !== undefined && one.path === other.path)
}

/** Whether the function that is replaced is kept, to be called by the new one. A new member replaces nothing. */
function keepsOriginal(link: Link, site: Site, target: Value, key: string): boolean {
  const { fn, index } = site.op
  const reads = site.op.key ? fn.file.members.get(key) ?? [] : opsOf(fn, 'get').filter(read => read.key === undefined)
  const isKept = (read: Op): boolean => useOf(read).kind !== 'tested' && !callOf(read)
    && (read.fn === fn ? read.index < index : !!fn.class && read.fn.class === fn.class && useOf(read).kind !== 'passed')
  return reads.filter(isKept).flatMap(read => sitesOf(link, read)).some(read => holdersAt(read).some(holder => isSame(holder, target)))
}

const isBuiltIn = (target: Value, key: string): boolean =>
  target.kind === 'foreign' && target.origin !== 'service' && BUILT_IN_FUNCTION.test(target.path ? `${target.path}.${key}` : key)

/** One helper may both make the change and take it back. */
function changeAmong(link: Link, site: Site, changes: Site[]): Change {
  return { site, releases: changes.filter(other => other.op !== site.op || mayBeReachedByUnload(link, other)) }
}

function changeAt(link: Link, site: Site, target: Value, key: string): Change {
  const isNameless = (value: Value): boolean => value.kind === 'foreign' && value.path === undefined
  const stores = [...storesNamed(link, key), ...storesNamed(link, undefined)]
    .flatMap(other => sitesOf(link, other))
    .filter(other => [key, ANY_KEY].includes(keyAt(other)))
    .filter(other => holdersAt(other).some(holder => isSame(holder, target) || (isNameless(holder) && !!other.op.key)))
  const redefinitions = callsMatching(link, REDEFINES)
    .filter(({ args }) => args[0]?.some(value => isSame(value, target)) && [key, ANY_KEY].includes(keyAmong(args[1] ?? NONE)))
  return changeAmong(link, site, [...stores, ...redefinitions])
}

function patchOf(link: Link, site: Site, target: Value): Change[] {
  const key = site.op.kind === 'set' && closuresIn(valuesAt(site)).length > 0 ? firstKeyAt(site) : ANY_KEY
  if (key === ANY_KEY || /^(?:on[a-z]|@)/.test(key)) return []
  return isBuiltIn(target, key) || keepsOriginal(link, site, target, key) ? [changeAt(link, site, target, key)] : []
}

/** `Object.defineProperty(globalThis, 'fetch', { value })`, or `Object.assign(globalThis, { fetch })`. */
function redefinitionOf(link: Link, call: Call): Change[] {
  const [target, members] = [onlyOf(call.args[0]), onlyOf(call.args[1])]
  const holdsFunction = (holder: Value | undefined, key: string): boolean => closuresIn(optionOf(holder, key)).length > 0
  const keys = members?.kind === 'object'
    ? [...members.members!.keys()].filter(key => holdsFunction(members, key))
    : holdsFunction(onlyOf(call.args[2]), 'value') ? [keyAmong(call.args[1]!)] : []
  const key = target && keys.find(each => isBuiltIn(target, each))
  return key ? [changeAt(link, call, target, key)] : []
}

const isShared = (link: Link, value: Value): boolean => value.kind === 'object' && isLastingFrame(link, birthFrameOf(value))

/** The assignments by which a plugin wraps a method of a module's object. */
function ownPatches(link: Link): Change[] {
  const stores = [...link.frames].flatMap(([fn, frames]) => frames.some(({ isInPlugin }) => isInPlugin) ? opsOf(fn, 'set') : [])
  return stores
    .filter(op => op.operands[0]!.kind === 'function' && op.subject.kind !== 'this')
    .flatMap(op => sitesOf(link, op))
    .flatMap(site => {
      const [target, ...others] = holdersAt(site)
      const isMethod = target?.members?.get(keyAt(site))?.isDeclared || (target?.kind === 'object' && target.form === 'instance')
      return isMethod && others.length === 0 && isShared(link, target) ? patchOf(link, site, target) : []
    })
}

export const setsDispatcher = (site: Site): boolean => SETS_DISPATCHER.test(platformCalleeAt(site))

const isMadeByNew = (value: Value): boolean => value.kind === 'foreign' && value.call?.op.kind === 'new'

function dispatchersOf(link: Link): Change[] {
  const setters = callsMatching(link, SETS_DISPATCHER)
  if (setters.length === 0) return []
  // undici keeps it in a global whose key is a symbol.
  const stores = link.patches.get(globalOf(link, 'globalThis'))?.filter(site => site.op.kind === 'set' && keyAt(site).startsWith('@')) ?? []
  return setters.filter(({ args }) => args[0]?.some(isMadeByNew)).map(site => changeAmong(link, site, [...setters, ...stores]))
}

/** What is put in the place of a method of a service, a module or a global, or of the agent behind every `fetch`. */
export const patchesOf: Question<void, Change[]> = question([], link => [
  ...[...link.patches].flatMap(([target, sites]) =>
    target.kind === 'foreign' && target.path !== undefined ? sites.flatMap(site => patchOf(link, site, target)) : []),
  ...ownPatches(link),
  ...callsMatching(link, REDEFINES).flatMap(call => redefinitionOf(link, call)),
  ...dispatchersOf(link),
])

const sitesCalling = (link: Link, names: readonly string[]): Site[] =>
  link.files
    .flatMap(({ members }) => names.flatMap(name => members.get(name) ?? []))
    .flatMap(op => callOf(op) ?? [])
    .flatMap(op => sitesOf(link, op))

const listsAt = (site: Site): List[] => valuesAt(beside(site, receiverOf(site.op)!)).filter(value => value.kind === 'list')

/** The functions that a load adds to a module's array or Set, by a helper that the package has a way to undo. */
export const subscriptionsOf: Question<void, Change[]> = question([], link => {
  const additions = sitesCalling(link, ['add', 'push']).filter(site => {
    const listeners = site.frame.isInPlugin && site.op.operands.length === 1 ? valuesAt(beside(site, site.op.operands[0]!)) : []
    const lists = listeners.length > 0 ? listsAt(site) : []
    // A Set holds a module's own function only once, however often it is added.
    return listeners.every(each => isLocalFunction(each) && each.site.frame.isInPlugin && !each.escapedAt)
      && lists.length === 1 && !lists[0]!.escapedAt && isLastingFrame(link, lists[0]!.site.frame)
  })
  const removals = additions.length > 0 ? sitesCalling(link, TAKES_OUT) : []
  return additions.flatMap(site => {
    const releases = removals.filter(removal => listsAt(removal).includes(listsAt(site)[0]!))
    // A list that is emptied whole is a queue.
    const isOfListeners =
      releases.length > 0 && releases.every(({ op }) => /^(?:delete|filter)$/.test(calleeNameOf(op)) || op.operands.length === 2)
    return isOfListeners ? [{ site, releases }] : []
  })
})
