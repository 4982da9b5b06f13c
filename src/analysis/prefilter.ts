import { DSH_SERVICES } from '../cordis/services.js'

/** Every kind of evidence leaves one of these in the text. None is a variable's name, which may be anything. */
const CORDIS_SIGNS = new RegExp([
  /\b(?:apply|effect|[iI]nject|Context|Service|Fiber|createScope|cordis|koishi)\b/,
  /\.(?:plugin|registry|ctx|fiber|emit|register\w*)\b/,
  /\.(?:on|once)\b[\s?.!)]*\(\s*['"`](?:[\w-]+\/|dispose|ready|fork)/,
  new RegExp(String.raw`[.'"](?:${[...DSH_SERVICES].join('|')})\b`),
  /internal\/update|export\s+default|\bas\s+default\b|module\.exports/,
].map(({ source }) => source).join('|'))

let last = { text: '', matches: false }

/** False when no rule can report on this text, so that it need not be parsed or analysed. */
export function mayHoldCordisCode(text: string): boolean {
  if (text !== last.text) last = { text, matches: CORDIS_SIGNS.test(text) }
  return last.matches
}
