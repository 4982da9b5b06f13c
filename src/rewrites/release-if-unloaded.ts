// Releases a resource as soon as it is acquired, if the plugin has unloaded during the wait before it.
import type { Holding } from '../model/holdings.js'
import { releaseTextOf } from '../model/leak-labels.js'
import { isOnlyLent } from '../model/liveness.js'
import { mayNotRepeat } from '../model/next-load.js'
import { contains, textOf } from '../summary/ops.js'
import type { Fn } from '../summary/vocabulary.js'
import { objectOf, parentOf, type Node } from '../syntax/ast.js'
import { addAfter, standsInBlock, statementOf, type Repair } from './edits.js'
import { answerToLateness } from './late-release.js'
import type { OpenFile } from './open-file.js'
import { endsHarmlessly } from './safety.js'
import { flagFor } from './unload-flag.js'

/** The `job` of `job.start()`, and the `timer` of `timer = setInterval(…)`, where that is the whole statement. */
function holderOf({ site, call }: Holding, node: Node): Node | undefined {
  const parent = parentOf(node)
  if (site !== call) return parent.type === 'ExpressionStatement' && node.type === 'CallExpression' ? objectOf(node.callee) : undefined
  if (parent.type === 'VariableDeclarator') return parent.id
  const isAssigned = parent.type === 'AssignmentExpression' && parent.operator === '=' && parent.parent.type === 'ExpressionStatement'
  return isAssigned ? parent.left : undefined
}

/** A handle that loads share may by then be the next load's, or keep that from starting its own. */
function isOfOneLoad(file: OpenFile, holder: Node, home: Fn): boolean {
  const [root] = file.textOf(holder).split('.')
  const declared = file.lookUp(root!, holder)?.defs[0]
  const start = declared?.name.range[0] ?? -1
  return root === 'this' || (declared?.type !== 'Parameter' && start >= home.start && start < home.end)
}

export function releaseIfUnloaded(file: OpenFile, holding: Holding): Repair | undefined {
  const { link } = file
  const { op } = holding.site
  const node = holding.kind && (endsHarmlessly(holding) || holding.kind.hasPid) ? file.nodeAt(op) : undefined
  const holder = node && holderOf(holding, node)
  const statement = holder && /^[\w$.#]+$/.test(file.textOf(holder)) ? statementOf(node) : undefined
  if (!statement || !/^(?:ExpressionStatement|VariableDeclaration)$/.test(statement.type) || !standsInBlock(statement)) return undefined
  const flag = flagFor(file, holding.site, holding)
  if (!flag || !contains(flag.home, op) || !isOfOneLoad(file, holder!, flag.home)) return undefined
  // A handle that the author's own release has to cast would not compile here.
  const needsCast = file.isTypeScript && holding.releases.some(({ op: each }) => /\bas\b/.test(textOf(each)))
  if (needsCast || answerToLateness(link, holding, ({ frame }) => !isOnlyLent(frame)) !== 'go on') return undefined
  const release = `if (${flag.name}) ${releaseTextOf(holding, file.textOf(holder!))}`
  return {
    advice: `follow this with \`${release}\``,
    // The code that follows may still write to a child process.
    isSafe: endsHarmlessly(holding) && !flag.isField && !mayNotRepeat(link, op, flag.owner),
    fix: fixer => [...flag.declare(fixer), addAfter(file, fixer, statement, release)],
  }
}
