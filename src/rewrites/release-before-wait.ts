// Gives Cordis the release of a resource whose start is awaited. It comes before the wait, as the plugin may unload during that.
import { MAKES_LATER } from '../cordis/resources.js'
import { methodCallsOn } from '../model/foreign-calls.js'
import { oneLine } from '../model/labels.js'
import { caveatOf, releaseTextOf } from '../model/leak-labels.js'
import type { Leak } from '../model/leaks.js'
import { mayBeReachedByUnload } from '../model/reach.js'
import { makerPathOf } from '../package/values.js'
import { onlyValueOf, receiverOf } from '../summary/ops.js'
import { parentOf, type Node } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { addBefore, hasDirective, standsInBlock, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { effectEnding } from './release-on-unload.js'
import { canTakeEffect } from './safety.js'

/** `await client.connect()` */
function beforeStart(file: OpenFile, leak: Leak, statement: Node, context: string): Repair | undefined {
  const handle = receiverOf(leak.site.op)
  if (statement.type !== 'ExpressionStatement' || handle?.kind !== 'read' || !onlyValueOf(handle.detail)) return undefined
  const effect = effectEnding(file, leak, context, releaseTextOf(leak, handle.detail.name))
  return {
    advice: `Before this wait, write \`${oneLine(effect)}\`.${caveatOf(leak)}`,
    fix: fixer => addBefore(file, fixer, statement, effect),
  }
}

/** `const browser = await launch()` */
function beforeArrival(file: OpenFile, leak: Leak, call: Node, declarator: Node, context: string): Repair | undefined {
  if (declarator.type !== 'VariableDeclarator' || declarator.id.type !== 'Identifier') return undefined
  const { id: { name }, parent: statement } = declarator
  const isPromised = MAKES_LATER.test(makerPathOf(leak.call!.callee)) && !leak.kind!.isSingle
  if (!isPromised || statement.declarations.length > 1) return undefined
  const opening = file.claimName('opening')
  const effect = `${context}.effect(() => () => ${opening}.then(${name} => ${releaseTextOf(leak, name)}, () => {}))`
  return {
    advice: `Keep the promise as \`${opening}\`, and before the wait write \`${oneLine(effect)}\`.${caveatOf(leak)}`,
    fix: fixer => [addBefore(file, fixer, statement, `const ${opening} = ${file.textOf(call)}`, effect), fixer.replaceText(call, opening)],
  }
}

export function releaseBeforeWait(file: OpenFile, leak: Leak): Repair | undefined {
  const { site, call, kind, releases, sort } = leak
  const node = sort === 'handle' && releases.length === 0 && kind!.methods.length > 0 ? file.nodeAt(site.op, 'CallExpression') : undefined
  const wait = node && parentOf(node)
  if (wait?.type !== 'AwaitExpression' || !canTakeEffect(file.link, site.op, false)) return undefined
  // A cleanup that still uses it would race with the new one.
  if (methodCallsOn(file.link, leak.handle!).some(use => mayBeReachedByUnload(file.link, use))) return undefined
  const [context, user] = [lifetimeContextAt(file, site, () => undefined), parentOf(wait)]
  const statement = user.type === 'VariableDeclarator' ? user.parent : user
  if (!context || hasDirective(file, statement) || !standsInBlock(statement)) return undefined
  if (site === call) return beforeArrival(file, leak, node!, user, context)
  // A chat bot cannot be stopped before it polls.
  return kind!.startGives === 'handle' || kind!.sendsWhenReleased ? undefined : beforeStart(file, leak, user, context)
}
