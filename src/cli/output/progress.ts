import { count, type Output } from '../terminal.js'

const CLEAR_LINE = '\r\x1B[K'

export interface Progress {
  update: (done: number, total: number) => void
  clear: () => void
}

/** One line that is rewritten at each whole percent. Silent unless `output` is a terminal. */
export function createProgress(output: Output): Progress {
  let shown: number | undefined
  return {
    update(done, total) {
      const percent = Math.floor(100 * done / total)
      if (!output.isTTY || percent === shown) return
      shown = percent
      output.write(`${CLEAR_LINE}Linting ${count(total, 'file')}: ${percent}%`)
    },
    clear() {
      if (shown !== undefined) output.write(CLEAR_LINE)
    },
  }
}
