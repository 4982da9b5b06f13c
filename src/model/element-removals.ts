// What takes an element off the page without being given it: `document.getElementById(id)?.remove()` and its kin.
import { ELEMENT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Foreign, type Site, type Value, type Values } from '../package/values.js'
import { callsTaking, methodCallsOn } from './foreign-calls.js'
import { attributeOf, isDocumentPart, isInPage, LOOKUP, wordsOf } from './page.js'
import { question, type Question } from './question.js'
import { mayBeReachedByUnload } from './reach.js'
import { stringOf, valuesAt } from './sites.js'

/** No selector tells an element by these. */
const CONTENT = /^(?:textContent|inner(?:HTML|Text)|style|on[a-z]+)$/
/** A selector with one of these matches more than its words say. */
const INEXACT = /[:*^$~|\\]/

/** The calls and the assignments that take an element, or with `inside` all that it holds, off the page. */
function takingsOf(link: Link, inside: boolean): [Site, Value | undefined][] {
  const stores = [...link.patches].flatMap(([target, sites]) => sites
    .filter(({ op }) => (inside ? /^(?:innerHTML|textContent)$/ : /^outerHTML$/).test(op.key ?? ''))
    .map((site): [Site, Value] => [site, target]))
  return [...stores, ...link.outwardCalls.flatMap((call): [Site, Value | undefined][] => {
    const key = call.callee.kind === 'foreign' ? call.callee.key ?? '' : ''
    if (key === 'removeChild' && !inside) return call.args[0]?.map(value => [call, value]) ?? []
    // With an argument, `remove` is some other object's.
    if (key === 'remove' && call.args.length > 0) return []
    return (inside ? /^replaceChildren$/ : /^(?:remove|replaceWith)$/).test(key) ? [[call, call.receiver]] : []
  })]
}

const removals: Question<boolean, [Site, Foreign][]> = question([], (link, inside) =>
  takingsOf(link, inside).flatMap(([site, value]): [Site, Foreign][] => {
    if (value?.kind !== 'foreign' || value.key === 'classList' || ELEMENT.makers.test(platformPathOf(value.call?.callee) ?? '')) return []
    return (inside || isInPage(link, value, true)) && !mayBeReachedByUnload(link, site) ? [] : [[site, value]]
  }))

const removalsOnUnload: Question<void, Site[]> = question([], link =>
  takingsOf(link, false).map(([site]) => site).filter(site => mayBeReachedByUnload(link, site)))

/** Its tag, and the names and values of its attributes. Undefined where some are computed. */
const wordsOn: Question<Foreign, string[] | undefined> = question(undefined, (link, element) => {
  if (callsTaking(link, element).some(({ callee }) => platformPathOf(callee) === 'Object.assign')) return undefined
  const [dataset, classList] = ['dataset', 'classList'].map(key => element.children?.get(key))
  const stores = link.patches.get(element)?.filter(({ op }) => !CONTENT.test(op.key ?? '')) ?? []
  const data = (dataset && link.patches.get(dataset)) ?? []
  const setters = [
    ...methodCallsOn(link, element).filter(({ callee }) => /^(?:set|toggle)Attribute/.test((callee as Foreign).key!)),
    ...classList ? link.outwardCalls.filter(({ receiver }) => receiver === classList) : [],
  ]
  const values: Values[] = [...[element.call!, ...setters].flatMap(({ args }) => args), ...[...stores, ...data].map(valuesAt)]
  const isKnown = (each: Values): boolean => each.length > 0 && each.every(({ kind }) => kind === 'constant')
  if (!values.every(isKnown) || [...stores, ...data].some(({ op }) => op.key === undefined)) return undefined
  const texts = values.flat().map(value => value.kind === 'constant' ? String(value.value) : '')
  return ['class', ...texts, ...stores.map(({ op }) => op.key!), ...data.map(({ op }) => attributeOf(op.key!))].flatMap(wordsOf)
})

/** Whether a look-up may find an element that stands right in the document's head or body. */
function mayFind(link: Link, found: Foreign, element: Foreign): boolean {
  // What a library hands in, such as a component's props, is not an element that never leaves the package.
  if (found.origin === 'given' && found !== link.unknown && !/^(?:target|currentTarget)$/.test(found.key ?? '')) return false
  const lookUp = (found.key === undefined ? found : /^(?:\[\]|\d+)$/.test(found.key) ? found.holder : undefined)
  const { callee, args } = (lookUp?.key === undefined && lookUp?.call) || {}
  if (callee?.kind !== 'foreign' || !LOOKUP.test(callee.key ?? '') || callee.key === 'closest') return true
  if (callee.holder?.origin === 'result' && callee.holder.key === undefined && !isInPage(link, callee.holder, false)) return false
  const [selector, words] = [stringOf(args![0]), wordsOn(link, element)]
  return selector === undefined || !words || INEXACT.test(selector)
    || selector.split(',').some(each => wordsOf(each.trim().split(/[\s>+]+/).at(-1)!).every(word => words.includes(word)))
}

/** All that may take some element of the plugin's off the page. */
export function blindRemovalsIn(link: Link): Site[] {
  return [...removals(link, false), ...removals(link, true)].map(([site]) => site)
}

/** Elsewhere than in the head or the body, an element also goes with whatever is around it. */
export function blindRemovalsOf(link: Link, element: Foreign, insertions: Call[]): Site[] {
  const standsAlone = insertions.every(({ receiver }) => isDocumentPart(receiver))
  const replacements = link.patches.get(element)?.filter(({ op }) => op.key === 'outerHTML') ?? []
  // What it is put into may be one of the plugin's own.
  const mayBeNested = insertions.some(({ receiver }) => !isInPage(link, receiver, true))
  if (!standsAlone) return [...replacements, ...mayBeNested ? removalsOnUnload(link) : [], ...blindRemovalsIn(link)]
  return [...replacements, ...removals(link, false).flatMap(([site, found]) => mayFind(link, found, element) ? [site] : [])]
}
