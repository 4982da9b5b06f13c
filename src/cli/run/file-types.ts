import type { Program } from 'typescript'
import type { Target } from '../files/discover.js'

export interface FileTypes {
  /** A program in which the file has this text. It is built when it is first asked something, which for most files is never. */
  programWith: (text: string) => Program | undefined
  /** Says which text the file is left with, after the drafts of a fix. */
  settle: (text: string) => void
  /** Why the file was judged without types, if it was. */
  whyNone: () => string | undefined
}

export interface Typing {
  of: (path: string) => FileTypes
  /** The same targets, with those of one project side by side. */
  byProject: (targets: Target[]) => Target[]
}

export function withoutTypes(reason: string): FileTypes {
  return { programWith: () => undefined, settle() {}, whyNone: () => reason }
}
