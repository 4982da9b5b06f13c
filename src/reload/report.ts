// What a reload check finds, as plain data that crosses from the child process.

export interface Location {
  file: string
  line: number
  column: number
}

export interface Finding {
  kind: 'survivor' | 'error' | 'hang' | 'floating-cleanup' | 'exit'
  message: string
  /** The rule whose page explains it, where there is one. */
  rule?: string
  /** In the author's code. Absent where none of it is on the way there. */
  location?: Location
}

/** Why there is no verdict, and what to do about it. */
export interface Obstacle {
  message: string
  location?: Location
}

export interface Report {
  findings: Finding[]
  obstacle?: Obstacle
  /** The Cordis that it ran on. */
  runtime?: string
  /** How often `apply` ran to its end. */
  loads: number
  /** The services that were taken away and given back. */
  withdrawn: string[]
  standIns: string[]
  /** Handlers that nothing triggered, and child plugins that never started. */
  notRun: string[]
  /** What else the verdict rests on. */
  notes: string[]
}

export function emptyReport(): Report {
  return { findings: [], loads: 0, withdrawn: [], standIns: [], notRun: [], notes: [] }
}

/** Ends a check without a verdict. */
export class NoVerdict extends Error {
  constructor(message: string, readonly location?: Location) {
    super(message)
  }
}
