import type { FileSummary } from '../summary/vocabulary.js'
import { perform } from './calls.js'
import { runEverything } from './entries.js'
import { escape } from './foreign-calls.js'
import { Link, type Surroundings } from './link.js'
import { run } from './run.js'

/** Links the summaries of files that import each other. They must be in a fixed order, so that every host gets the same result. */
export function linkFiles(files: readonly FileSummary[], surroundings: Surroundings): Link {
  const link = new Link(files, surroundings, { run, perform, escape })
  runEverything(link)
  return link
}
