// Releases a resource as soon as it is acquired, if the plugin has unloaded during the wait before it.
import { gapsBefore } from '../model/gaps.js'
import type { Holding } from '../model/holdings.js'
import { releaseTextOf } from '../model/labels.js'
import { liveSitesOf } from '../model/liveness.js'
import type { Site } from '../package/values.js'
import { contains } from '../summary/ops.js'
import { objectOf, parentOf, type Node } from '../syntax/ast.js'
import { addAfter, standsInBlock, statementOf, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { endsHarmlessly, mayNotRepeat } from './safety.js'
import { flagFor } from './unload-flag.js'

/** The `job` of `job.start()`, and the `timer` of `timer = setInterval(…)`, where that is the whole statement. */
function holderOf({ site, call }: Holding, node: Node): Node | undefined {
  const parent = parentOf(node)
  if (site !== call) return parent.type === 'ExpressionStatement' && node.type === 'CallExpression' ? objectOf(node.callee) : undefined
  if (parent.type === 'VariableDeclarator') return parent.id
  const isAssigned = parent.type === 'AssignmentExpression' && parent.operator === '=' && parent.parent.type === 'ExpressionStatement'
  return isAssigned ? parent.left : undefined
}

export function releaseIfUnloaded(file: OpenFile, holding: Holding, wait: Site): Repair | undefined {
  const { link } = file
  const { op } = holding.site
  const node = holding.kind && endsHarmlessly(holding) && file.has(wait.op) ? file.nodeAt(op) : undefined
  const holder = node && holderOf(holding, node)
  const statement = holder && /^[\w$.#]+$/.test(file.textOf(holder)) ? statementOf(node) : undefined
  if (!statement || !/^(?:ExpressionStatement|VariableDeclaration)$/.test(statement.type) || !standsInBlock(statement)) return undefined
  const flag = flagFor(file, wait)
  // The flag's own effect must come before any wait.
  if (!flag || !contains(flag.home, op) || liveSitesOf(link, flag.home.ops[0]!).some(top => gapsBefore(link, top).length > 0))
    return undefined
  const release = `if (${flag.name}) ${releaseTextOf(holding, file.textOf(holder!))}`
  const waiters = liveSitesOf(link, op).flatMap(site => gapsBefore(link, site)).flatMap(gap => gap.waiters)
  return {
    advice: `follow this with \`${release}\``,
    // What unload waits for may go on to wait for the resource.
    isSafe: !mayNotRepeat(link, op) && waiters.every(({ kind }) => kind !== 'plugin' && kind !== 'effect'),
    fix: fixer => [...flag.declare(fixer), addAfter(file, fixer, statement, release)],
  }
}
