const HEAD = ['Measurement', 'Measured', 'Beside', 'Ratio', 'Target', 'Met']

/** A Markdown table, padded so that it reads as well in a terminal. */
export function formatTable(rows) {
  const body = rows.map(({ name, measured, beside = '', ratio, target, met }) =>
    [name, measured, beside, ratio === undefined ? '' : `${ratio.toFixed(2)}x`, target, met === undefined ? 'too short to tell' : met ? 'yes' : 'NO'])
  const widths = HEAD.map((_, column) => Math.max(...[HEAD, ...body].map(cells => cells[column].length)))
  return [HEAD, widths.map(width => '-'.repeat(width)), ...body]
    .map(cells => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n')
}
