import { styleText } from 'node:util'
import type { ESLint, Linter } from 'eslint'
import wrapAnsi from 'wrap-ansi'
import { readText } from '../../project/file-cache.js'
import { memoize } from '../../project/memoize.js'
import { shownPath } from '../../project/paths.js'
import { oneLine, printable, type Terminal } from '../terminal.js'
import { codeFrame, linesOf, type Span } from './code-frame.js'
import { relatedPlaces, splitMessage } from './message.js'

const DEFAULT_WIDTH = 80
const MIN_WIDTH = 24
/** Longer lines of prose are hard to read, however wide the terminal. */
const MAX_PROSE_WIDTH = 120

type Style = Parameters<typeof styleText>[0]

/** For people: what will happen, the code, any related place, and what to write. */
export function formatPretty(results: ESLint.LintResult[], { cwd, stdout }: Terminal): string {
  const width = Math.max(stdout.columns || DEFAULT_WIDTH, MIN_WIDTH)
  const paint = (style: Style, text: string): string => stdout.hasColors?.() ? styleText(style, text, { validateStream: false }) : text
  const faint = (text: string): string => paint('dim', text)
  const linesIn = memoize((path: string) => linesOf(readText(path) ?? ''))

  /** The label stands on the first line, and the others are indented as far. */
  function paragraph(label: string, style: Style, text: string): string[] {
    const lines = wrapAnsi(printable(oneLine(text)), Math.min(width, MAX_PROSE_WIDTH) - label.length - 1, { hard: true }).split('\n')
    return lines.map((line, index) => `${index === 0 ? paint(style, label) : ' '.repeat(label.length)} ${line}`)
  }

  function report(message: Linter.LintMessage, path: string, lines: string[]): string[] {
    const { consequence, remedy } = splitMessage(message.message)
    const related = relatedPlaces(message.message, path)
    const color = message.severity === 2 ? 'red' : 'yellow'
    const gutter = String(Math.max(message.endLine ?? message.line, ...related.map(place => place.line))).length
    const frame = (source: string[], span: Span, style: Style): string[] =>
      codeFrame(source, span, { width, gutter, faint, mark: text => paint(style, text) })
    // A path is never wrapped, so that a terminal can make a link of it.
    const pointer = (sign: string, place: string): string => `${' '.repeat(gutter)}${faint(sign)} ${printable(place)}`
    const repair = message.fix ? ' (--fix)' : message.suggestions?.length ? ' (--fix --unsafe-fixes)' : ''
    return [
      ...paragraph(message.severity === 2 ? 'error:' : 'warning:', ['bold', color], consequence),
      pointer('-->', `${shownPath(cwd, path)}:${message.line}:${message.column}`),
      ...frame(lines, message, color),
      ...related.flatMap(place => [
        pointer(':::', `${shownPath(cwd, place.path)}:${place.line}`),
        ...frame(place.path === path && lines.length > 0 ? lines : linesIn(place.path), place, 'cyan'),
      ]),
      ...remedy ? paragraph('help:', ['bold', 'cyan'], remedy) : [],
      ...message.ruleId ? paragraph('rule:', 'dim', message.ruleId + repair) : [],
    ]
  }

  return results.flatMap(({ filePath, messages, source, output }) => {
    const text = output ?? source
    const lines = text === undefined || messages.length === 0 ? [] : linesOf(text)
    return messages.map(message => `${report(message, filePath, lines).join('\n')}\n\n`)
  }).join('')
}
