const CORDIS_WORDS = /\b(?:apply|effect|[iI]nject|plugin|registry|Context|Service|ctx|createScope|cordis|koishi)\b|internal\/update/

/** False when no rule can report on this text, so that it need not be parsed or analysed. */
export function mayHoldCordisCode(text: string): boolean {
  return CORDIS_WORDS.test(text)
}
