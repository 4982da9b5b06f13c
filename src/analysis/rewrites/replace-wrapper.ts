import type { FileModel } from '../file-model.js'
import type { Forward } from '../lifecycle/wrappers.js'
import type { Node } from '../syntax/ast.js'
import { removeIfOnlyUse, replaceKeepingComments, type Rewrite } from './edits.js'

/** Writes the exact disposer in the place of a wrapper. The caller has checked that it `isReadableAt` that place. */
export function replaceWrapper(file: FileModel, wrapper: Node, { exactText, target }: Forward): Rewrite {
  return fixer => [...removeIfOnlyUse(file, fixer, wrapper), ...replaceKeepingComments(file, fixer, wrapper, exactText!, target)]
}
