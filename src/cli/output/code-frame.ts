import stringWidth from 'string-width'
import { LINE_BREAKS } from '../../syntax/lines.js'
import { printable } from '../terminal.js'

const MAX_MARKED_LINES = 3

/** Lines and columns start at 1. Without columns, the whole line is meant. */
export interface Span {
  line: number
  column?: number
  endLine?: number
  endColumn?: number
}

export interface FrameStyle {
  width: number
  /** The room for line numbers. */
  gutter: number
  faint: (text: string) => string
  mark: (text: string) => string
}

export function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, '').split(LINE_BREAKS)
}

/** The lines of a span, each with carets under it, after one line of context. No line is wider than `width`. */
export function codeFrame(lines: string[], span: Span, { width, gutter, faint, mark }: FrameStyle): string[] {
  const { line: first, column, endLine: last = first } = span
  if (lines[first - 1] === undefined) return []
  const room = width - gutter - 3
  const row = (label: number | string, text: string): string => `${faint(`${String(label).padStart(gutter)} |`)} ${text}`.trimEnd()
  const above = lines[first - 2]
  const rows = column !== undefined && above?.trim() ? [row(first - 1, clip(shown(above.slice(0, room + 1)), room))] : []

  for (let number = first; number <= Math.min(last, first + MAX_MARKED_LINES - 1, lines.length); number++) {
    const text = lines[number - 1]!
    const start = number === first && column !== undefined ? column - 1 : text.length - text.trimStart().length
    const isPoint = column !== undefined && span.endColumn === undefined
    const end = isPoint ? start + 1 : number === last && span.endColumn !== undefined ? span.endColumn - 1 : text.trimEnd().length
    const before = lead(text, start, room)
    const visible = clip(before + shown(text.slice(start, start + room + 1)), room)
    const carets = Math.min(stringWidth(shown(text.slice(start, Math.min(end, start + room)))), room - stringWidth(before))
    rows.push(row(number, visible))
    if (carets > 0 || number === first) rows.push(row('', ' '.repeat(stringWidth(before)) + mark('^'.repeat(Math.max(carets, 1)))))
  }
  return last - first >= MAX_MARKED_LINES ? [...rows, row('', faint('…'))] : rows
}

function shown(text: string): string {
  return printable(text.replaceAll('\t', '  '))
}

/** What stands before the span on its line. It gives way where the span would be pushed out of sight. */
function lead(text: string, start: number, room: number): string {
  const whole = shown(text.slice(Math.max(0, start - room), start))
  if (stringWidth(whole) <= room * 0.7) return whole
  return [...clip([...whole].reverse().join(''), Math.floor(room / 3))].reverse().join('')
}

function clip(text: string, room: number): string {
  if (stringWidth(text) <= room) return text
  let kept = ''
  let used = 0
  for (const character of text) {
    used += stringWidth(character)
    if (used >= room) break
    kept += character
  }
  return `${kept}…`
}
