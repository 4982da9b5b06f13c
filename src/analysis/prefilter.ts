import { EVENT_NAMESPACES, LEGACY_EVENTS } from '../cordis/api.js'
import { DSH_SERVICES } from '../cordis/services.js'

/** A member's dot, with any space and comments after it. */
const DOT = String.raw`\.(?:\s|/\*[^*]*\*/|//.*\n)*`
const QUOTE = '[\'"`]'
const SERVICE = [...DSH_SERVICES].join('|')

/** Every kind of evidence leaves one of these in the text. None is a variable's name, which may be anything. */
const CORDIS_SIGNS = new RegExp([
  String.raw`\b(?:apply|effect|[iI]nject|Context|Service|Fiber|createScope|cordis|koishi|module\.exports|as default)\b`,
  String.raw`\bexport\s+(?:/\*[^*]*\*/\s*)?default\b`,
  String.raw`${DOT}(?:plugin|registry|ctx|fiber|emit|register\w*|${SERVICE})\b`,
  String.raw`\bget\(\s*${QUOTE}(?:${SERVICE})${QUOTE}`,
  `${QUOTE}(?:(?:${EVENT_NAMESPACES.join('|')})/|(?:${LEGACY_EVENTS.join('|')})${QUOTE})`,
].join('|'))

let last = { text: '', matches: false }

/** False when no rule can report on this text, so that it need not be parsed or analysed. */
export function mayHoldCordisCode(text: string): boolean {
  if (text !== last.text) last = { text, matches: CORDIS_SIGNS.test(text) }
  return last.matches
}
