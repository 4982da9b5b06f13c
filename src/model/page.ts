// Which elements belong to the host's page, and so outlast a plugin.
import { INSERTS_NODE } from '../cordis/platform.js'
import { ANY_KEY } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Foreign, type Site, type Value } from '../package/values.js'
import { calleeNameOf, opsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { question, type Question } from './question.js'
import { constantAt, stringOf, targetsAt } from './sites.js'

const DOCUMENT_PART = /^document(?:\.(?:body|head|documentElement))?$/
export const LOOKUP = /^(?:querySelector(?:All)?|getElementById|getElementsBy\w+|closest|matches)$/
const RELATIVE = /^(?:parent(?:Element|Node)|body|head|documentElement|children|(?:first|last)ElementChild|(?:next|previous)ElementSibling)$/
/** How many steps from element to element are followed. */
const MAX_STEPS = 8
const MAX_HELPERS = 2

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\w-]+/g) ?? []

/** The attribute behind a key of `dataset`. */
export const attributeOf = (key: string): string => `data-${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`

export const isDocumentPart = (value: Value | undefined): boolean => DOCUMENT_PART.test(platformPathOf(value) ?? '')

/** The words of every string that the package has for another use than to look something up: its own tags, ids and classes. */
const ownWords: Question<void, Set<string>> = question(new Set(), link => new Set([...link.frames].flatMap(([fn, [frame]]) =>
  opsOf(fn, 'literal', 'read', 'set').flatMap(op => {
    if (op.kind === 'set') return op.subject.key === 'dataset' && op.key ? attributeOf(op.key) : []
    const text = constantAt({ frame: frame!, op })?.value
    return typeof text === 'string' && op.user && !onlyNames(op.user) && !isOnlyLookedUp({ frame: frame!, op }) ? wordsOf(text) : []
  }))))

/** Whether it is the selector of a look-up, or of a helper such as `waitFor(selector)` that does nothing else with it. */
function isOnlyLookedUp({ frame, op }: Site, depth = 0): boolean {
  const { user } = op
  if (!user || LOOKUP.test(calleeNameOf(user))) return true
  const helpers = user.kind === 'call' && depth < MAX_HELPERS ? targetsAt({ frame, op: user }) : []
  return helpers.length > 0 && helpers.every(helper => helper.fn.parameters[user.operands.indexOf(op)]?.variable?.reads
    .every(read => isInError(read) || isOnlyLookedUp({ frame: helper, op: read }, read.fn === helper.fn ? depth + 1 : MAX_HELPERS)))
}

function isInError({ user }: Op): boolean {
  return !!user && (user.kind === 'compute' ? isInError(user) : calleeNameOf(user).endsWith('Error'))
}

/** A named constant counts where it is used. */
function onlyNames(user: Op): boolean {
  return user.kind === 'write' ? user.detail.kind === 'const' : user.kind === 'set' && user.detail === 'export'
}

/** Whether the selector names something that the package does not write itself. */
function findsHostsElement(link: Link, { args }: Call): boolean {
  const selectors = stringOf(args[0])?.split(',') ?? ['']
  return selectors.every(selector => wordsOf(selector.trim().split(/[\s>]+/).at(-1)!).some(word => !ownWords(link).has(word)))
}

/** With `isStrict`, an element that is looked up counts only if it cannot be one that the plugin has made. */
export function isInPage(link: Link, value: Value | undefined, isStrict: boolean, steps = 0): boolean {
  if (value?.kind !== 'foreign' || steps > MAX_STEPS) return false
  if (isDocumentPart(value)) return true
  const { holder, key, call } = value
  if (key !== undefined) return (key === ANY_KEY || RELATIVE.test(key) || /^\d+$/.test(key)) && isInPage(link, holder, isStrict, steps + 1)
  if (call?.callee.kind !== 'foreign' || !LOOKUP.test(call.callee.key ?? '')) return false
  const isOfDocument = /^document(?:\.body)?\.\w+$/.test(platformPathOf(call.callee) ?? '')
  return isInPage(link, call.callee.holder, isStrict, steps + 1) && ((isOfDocument && !isStrict) || findsHostsElement(link, call))
}

export function insertsIntoPage(link: Link, { callee, receiver }: Call): boolean {
  return INSERTS_NODE.test((callee as Foreign).key ?? '') && isInPage(link, receiver, false)
}
