import type { Forward } from '../model/wrappers.js'
import { rootOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { enclosingFunction } from '../syntax/ast.js'
import { removeIfOnlyUse, replaceKeepingComments, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Any disposer fits `() => void`; a narrower return type may be the reason for the wrapper. */
const FITS_ANY_DISPOSER = /^:\s*\(\)\s*=>\s*(?:void|unknown)$/

/** Writes the exact disposer in the place of a wrapper, unless its name means something else there. */
export function replaceWrapper(file: OpenFile, op: Op, { exactText, target }: Forward): Rewrite | undefined {
  const [wrapper, kept, root] = [file.nodeAt(op), file.nodeAt(target.op), rootOf(target.op)]
  if (!wrapper || !kept) return undefined
  if (root.kind === 'read' && file.lookUp(root.detail.name, wrapper) !== file.lookUp(root.detail.name, kept)) return undefined
  return fixer => [...removeIfOnlyUse(file, fixer, wrapper), ...replaceKeepingComments(file, fixer, wrapper, exactText!, kept)]
}

export function replaceReturnedWrapper(file: OpenFile, op: Op, forward: Forward): Rewrite | undefined {
  const node = file.nodeAt(op)
  const returnType = node && enclosingFunction(node)?.returnType
  return !returnType || FITS_ANY_DISPOSER.test(file.textOf(returnType)) ? replaceWrapper(file, op, forward) : undefined
}
