import type { EarlyCleanup } from '../model/early-cleanups.js'
import { beside } from '../model/sites.js'
import { exactDisposerAt } from '../model/wrappers.js'
import { textOf } from '../summary/ops.js'
import { needsItsFunction, wrapInArrow, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Hands over a function in place of a cleanup that runs at once. */
export function deferCleanup(file: OpenFile, { site, deferred }: EarlyCleanup): Rewrite | undefined {
  const { op } = site
  const node = file.nodeAt(deferred)
  if (!node || deferred.kind === 'spread' || needsItsFunction(file, node)) return undefined
  const isWholeResult = op === deferred || (op.user?.kind === 'return' && op.fn === deferred.detail)
  // A disposer is handed over as it is, since a wrapper could not be adopted.
  if (op.kind === 'call' && op.operands.length === 0 && !op.detail && isWholeResult && exactDisposerAt(beside(site, op.subject))) {
    return fixer => fixer.replaceTextRange([op.start, op.end], textOf(op.subject))
  }
  return fixer => wrapInArrow(fixer, node)
}
