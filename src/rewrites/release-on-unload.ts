// Follows the statement that starts a resource with an effect that ends it.
import type { TSESLint } from '@typescript-eslint/utils'
import { ELEMENT, INTERVAL, MAKES_LATER, TIMEOUT } from '../cordis/resources.js'
import { oneLine } from '../model/labels.js'
import { hasLastDuty } from '../model/last-duties.js'
import { caveatOf, handleNameOf, preparationFor, releaseTextOf, unreachedReleaseOf } from '../model/leak-labels.js'
import type { Leak } from '../model/leaks.js'
import { missedRemovalOf } from '../model/near-misses.js'
import { mayNotRepeat } from '../model/next-load.js'
import { assignedAt, assignmentsTo } from '../model/places.js'
import { restartsOnClose } from '../model/reconnections.js'
import { beside } from '../model/sites.js'
import { makerPathOf, type Site } from '../package/values.js'
import { regionsOf } from '../summary/ops.js'
import { isFunction, objectOf, parentOf, type Invocation, type Node } from '../syntax/ast.js'
import { cleanupOn, lifetimeContextAt } from './contexts.js'
import {
  addAfter, addBefore, blockAt, hasDirective, rethrowingCatchAt, semicolonOf, standsInBlock, type Fix, type Fixer, type Repair,
} from './edits.js'
import { answerToLateness } from './late-release.js'
import type { OpenFile } from './open-file.js'
import { ownerAt } from './pass-context.js'
import { canTakeEffect, endsHarmlessly, isSharedByCallers, mayBeNarrowed } from './safety.js'

/** The code that ends a resource, and the edits that give it the names which it uses. */
interface Release {
  text: string
  prepare?: (fixer: Fixer) => Fix[]
  /** The same in words. */
  preparation?: string
}

/** Each round of a loop puts its value into the same `var`. */
function isLoopVar({ node }: TSESLint.Scope.Definition): boolean {
  if (node.type !== 'VariableDeclarator' || node.parent.kind !== 'var') return false
  let around: Node | undefined = node
  while (around && !isFunction(around) && !/^(?:For|While|DoWhile)\w*Statement$/.test(around.type)) around = around.parent
  return !!around && !isFunction(around)
}

/** Whether the expression means the same when unload evaluates it again. */
function isStable(file: OpenFile, node: Node): boolean {
  if (node.type === 'MemberExpression') return !node.computed && isStable(file, node.object)
  if (node.type === 'ObjectExpression') return node.properties.every(each => each.type === 'Property' && isStable(file, each.value))
  if (node.type !== 'Identifier') return node.type === 'Literal' || node.type === 'ThisExpression'
  const variable = file.lookUp(node.name, node)
  return !variable?.defs.some(isLoopVar) && (variable?.references.every(reference => !reference.isWrite() || reference.init) ?? true)
}

function removeListener(file: OpenFile, { site }: Leak, call: Invocation, statement: Node): Release | undefined {
  const [event, listener, options] = call.arguments
  const target = objectOf(call.callee)
  if (parentOf(call) !== statement || !event || !listener || !isStable(file, event) || !isStable(file, options ?? event)) return undefined
  const isOfPage = file.textOf(call.callee).endsWith('addEventListener')
  const dot = 'optional' in call.callee && call.callee.optional ? '?.' : '.'
  const callee = `${target ? file.textOf(target) + dot : ''}${isOfPage ? 'removeEventListener' : 'off'}`
  // Only `capture` counts, and the types allow no other option.
  const capture = options && (options.type !== 'ObjectExpression' || !file.isTypeScript) ? `, ${file.textOf(options)}` : ''
  const removal = (name: string): string => `${callee}(${file.textOf(event)}, ${name}${capture})`
  const canRemove = (!target || isStable(file, target)) && (!options || !!capture || !file.textOf(options).includes('capture'))
  if (file.isTypeScript && mayBeNarrowed(site.op)) return undefined
  const isSwapped = new Set(assignmentsTo(file.link, beside(site, site.op.operands[1]!)).map(({ op }) => op)).size > 1
  if (canRemove && isStable(file, listener) && !isSwapped) return { text: removal(file.textOf(listener)) }
  // Moved out of the call, a listener's parameters would lose their types.
  const keepsTypes = !file.isTypeScript
    || (isFunction(listener) && listener.params.every(parameter => 'typeAnnotation' in parameter && parameter.typeAnnotation))
  if (canRemove && keepsTypes) {
    const name = file.claimName('listener')
    return {
      text: removal(name),
      preparation: `Name the function \`${name}\``,
      prepare: fixer => [addBefore(file, fixer, statement, `const ${name} = ${file.textOf(listener)}`), fixer.replaceText(listener, name)],
    }
  }
  if (!isOfPage || (options && options.type !== 'Literal')) return undefined
  const name = file.claimName('listening')
  const signal = `{ ${options ? `capture: ${options.raw}, ` : ''}signal: ${name}.signal }`
  const last = file.sourceCode.getLastToken(call, 1)!
  return {
    text: `${name}.abort()`,
    preparation: `Give it the \`signal\` of an AbortController, \`${name}\``,
    prepare: fixer => [
      addBefore(file, fixer, statement, `const ${name} = new AbortController()`),
      options ? fixer.replaceText(options, signal) : fixer.insertTextAfter(last, `${last.value === ',' ? '' : ','} ${signal}`),
    ],
  }
}

/** Whether the place that takes the site's value has a name that stays, and is given a value elsewhere too. */
function isRefilled({ link }: OpenFile, site: Site): boolean {
  const store = site.op.user!
  const others = assignmentsTo(link, beside(site, store)).filter(other => other.op !== store && assignedAt(other).op.kind === 'call')
  return (store.kind === 'write' || store.key !== undefined) && others.length > 0
}

function closeHandle(file: OpenFile, leak: Leak, call: Invocation, statement: Node): Release | undefined {
  const { kind, site, call: maker } = leak
  const parent = parentOf(call)
  const isUnknown = parent.type === 'VariableDeclarator' && parent.id.typeAnnotation?.typeAnnotation.type === 'TSUnknownKeyword'
  if (isUnknown || kind!.methods.length === 0 || MAKES_LATER.test(makerPathOf(maker!.callee))) return undefined
  // The element of `append(element)`, the variable that takes the handle, or the server of `server.listen()`.
  const isOnHandle = site !== maker && kind!.startGives !== 'handle'
  const holder = kind === ELEMENT
    ? call.arguments[0]
    : parent.type === 'VariableDeclarator' ? parent.id : isOnHandle ? objectOf(call.callee) : undefined
  const givesHandle = site === maker || kind!.startGives !== undefined
  const isInLoop = regionsOf(site.op).some(region => region.kind === 'loop')
  if (holder?.type === 'Identifier' && (givesHandle || parent === statement)) {
    return isStable(file, holder) ? { text: releaseTextOf(leak, holder.name) } : undefined
  }
  const isAssigned = parent.type === 'AssignmentExpression' && parent.operator === '=' && parent.parent === statement
  if (!givesHandle || (parent !== statement && !isAssigned)) return undefined
  // Other code may put another handle in its place, and that is the one to end.
  if (isAssigned && !isInLoop && !file.isTypeScript && (kind === INTERVAL || kind === TIMEOUT) && isRefilled(file, site))
    return { text: releaseTextOf(leak, file.textOf(parent.left)) }
  const name = file.claimName(handleNameOf(kind!))
  return {
    text: releaseTextOf(leak, name),
    preparation: `Keep it as \`${name}\``,
    prepare: fixer => [fixer.insertTextBefore(statement, `const ${name} = `)],
  }
}

function restoreMethod(file: OpenFile, member: Node, statement: Node): Release | undefined {
  if (!isStable(file, member)) return undefined
  const name = file.claimName('original')
  return {
    text: `${file.textOf(member)} = ${name}`,
    preparation: `Keep the old one as \`${name}\``,
    prepare: fixer => [addBefore(file, fixer, statement, `const ${name} = ${file.textOf(member)}`)],
  }
}

function releaseOf(file: OpenFile, leak: Leak): (Release & { statement: Node }) | undefined {
  const node = file.nodeAt(leak.site.op, 'CallExpression', 'NewExpression', 'AssignmentExpression')
  if (!node || leak.isLoop || leak.isEndless || leak.sort === 'subscription' || leak.sort === 'addition') return undefined
  const isPatchByCall = leak.sort === 'patch' && node.type !== 'AssignmentExpression'
  if (isPatchByCall || leak.site.op.operands.some(({ kind }) => kind === 'spread')) return undefined
  const parent = parentOf(node)
  const statement = parent.type === 'VariableDeclarator' || parent.type === 'AssignmentExpression' ? parent.parent : parent
  if (!['ExpressionStatement', 'VariableDeclaration'].includes(statement.type) || !standsInBlock(statement)) return undefined
  const release = node.type === 'AssignmentExpression'
    ? restoreMethod(file, node.left, statement)
    : leak.sort === 'listener' ? removeListener(file, leak, node, statement) : closeHandle(file, leak, node, statement)
  return release && !(release.prepare && hasDirective(file, statement)) ? { ...release, statement } : undefined
}

/** Closing what is held open may take time, and unload waits for a promise that it is given. */
export function effectEnding(file: OpenFile, { kind }: Leak, context: string, release: string): string {
  return `${context}.effect(() => () => ${kind?.isActive === false ? release : `{ ${release}${semicolonOf(file)} }`})`
}

export function releaseOnUnload(file: OpenFile, leak: Leak): Repair {
  const { link } = file
  const { op } = leak.site
  if (leak.nearMiss) {
    return { advice: 'Its `removeEventListener` names the other capture phase, so it removes nothing. Give both the same `capture`.' }
  }
  const [unreached, missed] = [unreachedReleaseOf(link, leak), missedRemovalOf(link, leak)]
  const owner = ownerAt(file, leak.site, () => undefined)
  const release = !owner || mayNotRepeat(link, op) ? undefined : releaseOf(file, leak)
  if (!owner || !release) {
    const effect = cleanupOn(owner?.advice ? undefined : owner?.name)
    const run = `${missed}${preparationFor(leak)} \`${releaseTextOf(leak)}\` in ${effect}.${caveatOf(leak)}`
    // One beside the acquisition ends the last, by names that only this function has.
    const isCallable = leak.releases.some(release => release.op.fn !== op.fn)
    return { advice: unreached ? `${unreached}${isCallable ? 'Call it' : 'End each that is left'} in ${effect}.` : run }
  }
  const { text, prepare, preparation, statement } = release
  const end = semicolonOf(file)
  const effect = effectEnding(file, leak, owner.name, text)
  const isActive = canTakeEffect(link, op, false)
  // The effect throws once the plugin is gone, and it is then for this code to release.
  const answer = isActive ? undefined : answerToLateness(link, leak)
  const handler = answer === 'throw' ? rethrowingCatchAt(file, statement, text) : `catch ${blockAt(file, statement, text + end)}`
  const added = answer ? `try ${blockAt(file, statement, effect + end)} ${handler}` : effect
  const follow = preparation ? `${preparation}, and follow` : 'Follow'
  const lateness = answer ? ' If the plugin is gone by then, `effect` throws: release it in a `catch`.' : ''
  return {
    advice: `${unreached || missed}${owner.advice}${follow} it with \`${oneLine(effect)}\`.${caveatOf(leak)}${lateness}`,
    // Where the package has a release of its own, that may do more, or hold a newer handle.
    isSafe: !unreached && endsHarmlessly(leak) && !hasLastDuty(link, leak) && !restartsOnClose(link, leak) && (isActive || !!answer)
      && !isSharedByCallers(link, op),
    fix: fixer => [...owner.prepare(fixer), ...prepare?.(fixer) ?? [], addAfter(file, fixer, statement, added, !!answer)],
  }
}

/** Koishi's own timers end with the plugin. They give a function in place of a handle, so this is only for a timer that is not kept. */
export function useKoishiTimer(file: OpenFile, { site, kind, isLoop }: Leak): Repair | undefined {
  const call = (kind === INTERVAL || kind === TIMEOUT) && !isLoop ? file.nodeAt(site.op, 'CallExpression') : undefined
  if (call?.callee.type !== 'Identifier' || !/^set(?:Interval|Timeout)$/.test(call.callee.name) || call.arguments.length !== 2)
    return undefined
  const isKoishi = file.link.runsOnly(site.op, 'cordis-3') && file.link.files.some(({ specifiers }) => specifiers.has('koishi'))
  const context = isKoishi && !site.op.user && !mayNotRepeat(file.link, site.op) && lifetimeContextAt(file, site, () => undefined)
  if (!context) return undefined
  return {
    advice: `Write \`${context}.${call.callee.name}(…)\`.`,
    fix: fixer => fixer.insertTextBefore(call, `${context}.`),
  }
}
