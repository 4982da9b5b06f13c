// What the command and its child process say to each other.
import type { Binding } from '../cordis/services.js'
import type { Report } from './report.js'

export interface Job {
  entry: string
  directory: string
  major: 3 | 4
  config: unknown
  /** Services that a patch file injects. */
  inject: string[]
  /** The plugins to mount first: as the user named each, and what to import. */
  with: { name: string, file: string }[]
  bindings: [string, Binding][]
  /** For each step, in milliseconds. */
  limit: number
  interrupt: boolean
  /** Whether to import through the TypeScript loader. */
  typescript: boolean
}

/** One line of JSON each. An empty one shows that the event loop is turning. */
export interface Message {
  /** The report so far, in case the process says no more. */
  report?: Report
  /** What it is about to do, as in "at the second load". */
  when?: string
  /** The child processes that are running, which may have left the process group. */
  children?: number[]
  isFinal?: boolean
  /** JavaScript has imported TypeScript, so the job is to be run again with the loader. */
  needsTypeScript?: boolean
}

/** The child writes its messages here. Its standard streams are the plugin's. */
export const MESSAGES_FD = 3
/** A byte from the command asks where the child is stuck. The end of this pipe means that the command is gone. */
export const WATCHDOG_FD = 4
/** The key of the function through which the watchdog's thread breaks into the main one. */
export const BREAK_IN = 'cordis-lint.break-in'
