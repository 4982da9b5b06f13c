// Has a registration on an agent end with the plugin too.
import { labelOf } from '../model/labels.js'
import type { Site } from '../package/values.js'
import { wrapped } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { wrapInArrow, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { canWrapInArrow, runsWhileActive } from './safety.js'

export function tieToPlugin(file: OpenFile, site: Site): Repair {
  const { op } = site
  const [node, context] = [file.nodeAt(op), lifetimeContextAt(file, site, () => undefined)]
  if (!context) return { advice: 'Return its disposer to code that has the plugin\'s context, and hand it to an effect there.' }
  const canWrap = node && canWrapInArrow(file, wrapped(node), op)
  return {
    advice: `Hand its disposer to the plugin too: \`${context}.effect(() => ${labelOf(op)})\`.`,
    isSafe: runsWhileActive(file.link, op),
    fix: canWrap ? fixer => wrapInArrow(fixer, node, `${context}.effect(`, ')') : undefined,
  }
}
