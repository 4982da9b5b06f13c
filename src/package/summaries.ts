// The summary of a file's text, or of the file on the disk.
import { cachedReader } from '../project/file-cache.js'
import { whyGenerated } from '../project/generated.js'
import { summarise, type Tree } from '../summary/summarise.js'
import type { FileSummary } from '../summary/vocabulary.js'
import { ParseError, parseSource } from '../syntax/parse.js'

/** A file as it was read. Its summary is made when it is first asked for. */
export class Source {
  private result?: FileSummary | ParseError
  private generated?: boolean

  constructor(readonly path: string, readonly text: string, private readonly tree?: () => Tree) {}

  get isGenerated(): boolean {
    return this.generated ??= whyGenerated(this.path, this.text) !== undefined
  }

  /** Why there is no summary. */
  get error(): ParseError | undefined {
    this.result ??= this.summarise()
    return this.result instanceof ParseError ? this.result : undefined
  }

  get summary(): FileSummary | undefined {
    return this.error ? undefined : this.result as FileSummary
  }

  private summarise(): FileSummary | ParseError {
    const { path, text, tree } = this
    try {
      return summarise(path, text, tree ? tree() : parseSource(path, text))
    } catch (error) {
      if (error instanceof RangeError) return new ParseError('nested too deeply')
      if (error instanceof ParseError) return error
      throw error
    }
  }
}

/** Returns a reader that gives the same `Source` for as long as a file's text stays the same. */
export function createSourceReader(): (path: string) => Source | undefined {
  const last = new Map<string, Source>()
  return cachedReader((text, path) => {
    if (last.get(path)?.text !== text) last.set(path, new Source(path, text))
    return last.get(path)!
  })
}
