import type { FileModel } from '../file-model.js'
import { bodiesByFunction, handoversOf } from '../lifecycle/effects.js'
import { contains, enclosingFunction, parentOf, stepsOf, wrapped, type Call, type Node } from '../syntax/ast.js'
import { valueOf } from '../values/value-of.js'
import { lifetimeContextAt, needsItsFunction, wrapInArrow, type Rewrite } from './edits.js'

/** Hands a dropped disposer to an effect: the one around it if it can take it, else a new one. */
export function tieToFiber(file: FileModel, site: Node, registration: Call): Rewrite | undefined {
  const statement = parentOf(site)
  const body = bodiesByFunction(file).get(enclosingFunction(site))?.find(({ kind }) => kind === 'effect')
  if (body && statement.type === 'ExpressionStatement') {
    if (body.fn.generator) return fixer => fixer.insertTextBefore(statement, 'yield ')
    const canReturn = stepsOf(body.fn).at(-1) === statement && handoversOf(file, body.fn).length === 0
    if (canReturn) return fixer => fixer.insertTextBefore(statement, 'return ')
  }
  const passed = site.type === 'CallExpression' ? site.arguments.find(argument => valueOf(file, argument)?.kind === 'context') : undefined
  const context = passed && site !== registration ? file.textOf(passed) : lifetimeContextAt(file, registration, site)
  const isSync = contains(site, registration) || valueOf(file, site)?.kind === 'disposer'
  const isAssigned = statement.type === 'VariableDeclarator' || statement.type === 'AssignmentExpression'
  if (!context || !isSync || needsItsFunction(file, wrapped(site)) || isAssigned) return undefined
  return fixer => wrapInArrow(fixer, site, `${context}.effect(`, ')')
}
