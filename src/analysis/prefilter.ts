import { EVENT_NAMESPACES, LEGACY_EVENTS } from '../cordis/api.js'
import { DSH_SERVICES } from '../cordis/services.js'

/** A member's dot, with any space and comments after it. */
const DOT = String.raw`\.(?:\s|/\*[^*]*\*/|//.*\n)*`
const QUOTE = '[\'"`]'
const SERVICE = [...DSH_SERVICES].join('|')

/** Every kind of evidence but a listener's leaves one of these in the text. None is a variable's name, which may be anything. */
const CORDIS_SIGNS = new RegExp([
  String.raw`\b(?:apply|effect|[iI]nject|Context|Service|Fiber|createScope|cordis|koishi|module\.exports|as default)\b`,
  String.raw`\bexport\s+(?:/\*[^*]*\*/\s*)?default\b`,
  String.raw`${DOT}(?:plugin|registry|ctx|fiber|emit|register\w*|${SERVICE})\b`,
  String.raw`\bget\(\s*${QUOTE}(?:${SERVICE})${QUOTE}`,
].join('|'))

const EVENT_NAME = new RegExp(`${QUOTE}(?:(?:${EVENT_NAMESPACES.join('|')})/|(?:${LEGACY_EVENTS.join('|')})${QUOTE})`)

/** A doc comment or a line comment that starts its line. One that gives a type in JSDoc is evidence, and stays. */
const PROSE = /^[ \t]*(?:\/\*\*[^]*?\*\/|\/\/.*)/gm

let last = { text: '', code: '', hasSigns: false }

/**
 * False when no rule can report on this text, so that it need not be parsed or analysed.
 * With a rule's `trigger`, false when that rule cannot.
 */
export function mayHoldCordisCode(text: string, trigger?: RegExp): boolean {
  if (text !== last.text) {
    const code = text.replace(PROSE, comment => /@(?:param|type|typedef|import)\s*\{/.test(comment) ? comment : '')
    last = { text, code, hasSigns: CORDIS_SIGNS.test(code) || (EVENT_NAME.test(code) && /\b(?:on|once)\b/.test(code)) }
  }
  return last.hasSigns && (trigger?.test(last.code) ?? true)
}
