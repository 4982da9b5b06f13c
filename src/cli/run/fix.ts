import type { ESLint, Linter, Rule } from 'eslint'

/** One repair may bring up a report that the next pass repairs. Past this many passes without a gain, they go round in a circle. */
const MAX_IDLE_PASSES = 5
const DECLARATION = /\b(?:const|let|var|function|class)\s+([\p{ID_Continue}$]+)/gu

export interface Draft {
  text: string
  result: ESLint.LintResult
}

export interface Fixing {
  lint: (text: string) => Promise<ESLint.LintResult>
  /** The reports that may be repaired. */
  select: (result: ESLint.LintResult) => Linter.LintMessage[]
  /** Whether a report without a fix gets its first suggestion. */
  unsafe: boolean
}

/** Repairs a text until nothing more can be, and gives the draft with the fewest reports. So a second run changes nothing. */
export async function fixText(original: Draft, { lint, select, unsafe }: Fixing): Promise<Draft> {
  let best = original
  let draft = original
  let isSafeSinceBest = true
  for (let idle = 0; idle < MAX_IDLE_PASSES; idle++) {
    const messages = select(draft.result)
    const fixes = messages.flatMap(({ fix }) => fix ?? [])
    // A safe fix is worth keeping although another report, which it had hidden, takes its place.
    if (fixes.length === 0 && isSafeSinceBest && draft.result.messages.length === best.result.messages.length) best = draft
    isSafeSinceBest &&= fixes.length > 0
    // Safe fixes go first, since they may leave a suggestion with nothing to do.
    const edits = fixes.length > 0 || !unsafe ? fixes : withDistinctNames(messages.flatMap(each => each.suggestions?.[0]?.fix ?? []))
    if (edits.length === 0) break
    const text = applyEdits(draft.text, edits)
    draft = { text, result: await lint(text) }
    if (draft.result.messages.length >= best.result.messages.length) continue
    best = draft
    isSafeSinceBest = true
    idle = -1
  }
  return best
}

/** A suggestion is made to be applied alone: it picks a name that is free now. Others that want the name wait for the next pass. */
function withDistinctNames(edits: Rule.Fix[]): Rule.Fix[] {
  const taken = new Set<string>()
  return edits.filter(({ text }) => {
    const names = Array.from(text.matchAll(DECLARATION), match => match[1]!)
    if (names.some(name => taken.has(name))) return false
    for (const name of names) taken.add(name)
    return true
  })
}

/** As in ESLint, an edit that overlaps or touches an earlier one is left out. New lines end as those of the file do. */
function applyEdits(text: string, edits: Rule.Fix[]): string {
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : ''
  const code = text.slice(mark.length)
  const isCrlf = code.includes('\r\n') && !/(?<!\r)\n/.test(code)
  let output = ''
  let position = -1
  for (const { range: [start, end], text: replacement } of edits.toSorted((a, b) => a.range[0] - b.range[0] || a.range[1] - b.range[1])) {
    if (start <= position) continue
    output += code.slice(Math.max(position, 0), start) + replacement
    position = end
  }
  output += code.slice(position)
  return mark + (isCrlf ? output.replace(/\r?\n/g, '\r\n') : output)
}
