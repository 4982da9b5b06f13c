import { resultsOf } from '../model/bodies.js'
import { labelOf } from '../model/labels.js'
import { mayNotRepeat } from '../model/next-load.js'
import { presentAt } from '../model/sites.js'
import { isDropped } from '../model/uses.js'
import type { Disposer, Site } from '../package/values.js'
import { enclosingFunction, parentOf, stepsOf, wrapped } from '../syntax/ast.js'
import { addAfter, standsInBlock, wrapInArrow, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { ownerAt } from './pass-context.js'
import { canTakeEffect, canWrapInArrow } from './safety.js'

/** Hands a disposer to an effect: the one around it if it can take it, else a new one. */
export function tieToFiber(file: OpenFile, site: Site, disposer: Disposer): Repair {
  const { frame, op } = site
  const [{ link }, node, call] = [file, file.nodeAt(op), labelOf(op)]
  const owner = ownerAt(file, site, each => presentAt(each).find(value => value.kind === 'disposer')?.fiber)
  const context = owner?.name
  const advice = owner
    ? `${owner.advice}Write \`${context}.effect(() => ${call})\`.`
    : 'Return the disposer to code that has the plugin\'s context, and hand it to an effect there.'
  if (!node || !presentAt(site).includes(disposer) || mayNotRepeat(link, op)) return { advice }
  const statement = parentOf(node)
  const isStatement = statement.type === 'ExpressionStatement'
  const isInEffect = link.frames.get(frame.fn)!.every(({ callers }) => callers.length > 0 && callers.every(({ how }) => how === 'effect'))
  if (isStatement && isInEffect) {
    const canReturn = stepsOf(enclosingFunction(node)!).at(-1) === statement && resultsOf(link, frame).length === 0
    const keyword = frame.fn.isGenerator ? 'yield' : canReturn ? 'return' : undefined
    if (keyword) {
      const isSafe = !frame.fn.returnType
      return { advice: `Write \`${keyword} ${call}\`.`, isSafe, fix: fixer => fixer.insertTextBefore(statement, `${keyword} `) }
    }
  }
  if (!owner) return { advice }
  if (canWrapInArrow(file, wrapped(node), op)) {
    const isSafe = isDropped(op) && canTakeEffect(link, op, true)
    return { advice, isSafe, fix: fixer => [...owner.prepare(fixer), ...wrapInArrow(fixer, node, `${context}.effect(`, ')')] }
  }
  if (!isStatement || !standsInBlock(statement)) return { advice }
  const name = file.claimName('dispose')
  const effect = `${context}.effect(() => ${name})`
  return {
    advice: `${owner.advice}Write \`const ${name} = ${call}\`, and then \`${effect}\`.`,
    isSafe: canTakeEffect(link, op, false),
    fix: fixer => [
      ...owner.prepare(fixer),
      fixer.insertTextBefore(statement, `const ${name} = `),
      addAfter(file, fixer, statement, effect),
    ],
  }
}
