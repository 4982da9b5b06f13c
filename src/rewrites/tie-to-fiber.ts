import { resultsOf } from '../model/bodies.js'
import { presentAt } from '../model/sites.js'
import type { Disposer, Site } from '../package/values.js'
import { enclosingFunction, parentOf, stepsOf, wrapped } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { needsItsFunction, wrapInArrow, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Hands a dropped disposer to an effect: the one around it if it can take it, else a new one. */
export function tieToFiber(file: OpenFile, site: Site, disposer: Disposer): Rewrite | undefined {
  const { frame, op } = site
  const node = file.nodeAt(op)
  if (!node || !presentAt(site).includes(disposer)) return undefined
  const statement = parentOf(node)
  if (frame.callers.every(({ how }) => how === 'effect') && frame.closure && statement.type === 'ExpressionStatement') {
    if (frame.fn.isGenerator) return fixer => fixer.insertTextBefore(statement, 'yield ')
    const canReturn = stepsOf(enclosingFunction(node)!).at(-1) === statement && resultsOf(file.link, frame).length === 0
    if (canReturn) return fixer => fixer.insertTextBefore(statement, 'return ')
  }
  const context = lifetimeContextAt(file, site, each => presentAt(each).find(value => value.kind === 'disposer')?.fiber)
  if (!context || needsItsFunction(file, wrapped(node))) return undefined
  return fixer => wrapInArrow(fixer, node, `${context}.effect(`, ')')
}
