import type { Trace, TraceEvent } from './trace.js'

interface Row {
  label: string
  /** One character per column. */
  cells: string[]
  /** The column of a step that has started and not ended. */
  openAt?: number
  note?: string
}

const COLUMNS_PER_EVENT = 2

/** Draws a trace with one row per step, and time running from left to right. */
export function drawTimeline({ events }: Trace): string {
  if (events.length === 0) return '(nothing happened)'
  const width = events.length * COLUMNS_PER_EVENT
  const rows: Row[] = []
  const addRow = (label: string, note?: string): Row => {
    rows.push({ label, note, cells: Array<string>(width).fill(' ') })
    return rows.at(-1)!
  }
  const rowFor = ({ kind, label }: TraceEvent): Row => {
    if (kind === 'warning' || kind === 'error') return addRow(kind, label)
    // A step that overlaps itself takes a second row.
    const fits = (row: Row): boolean => row.label === label && !row.note && (row.openAt !== undefined) === (kind === 'end')
    return rows.find(fits) ?? addRow(label)
  }

  for (const [index, event] of events.entries()) {
    const column = index * COLUMNS_PER_EVENT
    const row = rowFor(event)
    row.cells[column] = { start: '├', end: '┤', mark: '●', warning: '!', error: '✗' }[event.kind]
    if (event.kind === 'end') row.cells.fill('─', row.openAt! + 1, column)
    row.openAt = event.kind === 'start' ? column : undefined
  }

  const labelWidth = Math.max(...rows.map(row => row.label.length))
  return rows.map(({ label, cells, openAt, note }) => {
    if (openAt !== undefined) cells.fill('─', openAt + 1).push(' never ends')
    return `${label.padEnd(labelWidth)}  ${cells.join('').trimEnd()}${note ? ` ${note}` : ''}`
  }).join('\n')
}
