// A variable by which code can tell, after a wait, that its plugin has unloaded.
import { lifetimeAt, type ContextName } from '../model/contexts.js'
import { finalStopOf } from '../model/final-stops.js'
import { gapsBefore } from '../model/gaps.js'
import { fiberReleasing, type Holding } from '../model/holdings.js'
import { isOnlyLent, liveSitesOf } from '../model/liveness.js'
import { wayTo } from '../model/reach.js'
import { roleOf } from '../model/roles.js'
import { storesNamed } from '../model/sites.js'
import type { Link } from '../package/link.js'
import type { Call, Fiber, Site } from '../package/values.js'
import type { Fn } from '../summary/vocabulary.js'
import type { Node } from '../syntax/ast.js'
import { contextNamedAt } from './contexts.js'
import { newlineAt, semicolonOf, type Fix, type Fixer } from './edits.js'
import type { OpenFile } from './open-file.js'

const FLAG = 'unloaded'

export interface Flag {
  name: string
  /** The function at whose top it is declared. For a field, the one that reads it. */
  home: Fn
  /** The Fiber whose unload sets it, unless that is the one which runs the code. */
  owner?: Fiber
  /** Code out of sight may call the method that sets it, and then start the object again. */
  isField?: boolean
  declare: (fixer: Fixer) => Fix[]
}

/** Inserts statements at the top of a function. Undefined where its body is an expression, or is empty. */
export function atStartOf(file: OpenFile, fn: Fn): ((fixer: Fixer, ...texts: string[]) => Fix) | undefined {
  const body = file.nodeAt(fn, 'FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression')?.body
  const first = body?.type === 'BlockStatement' ? body.body.find(each => !('directive' in each && each.directive)) : undefined
  if (!first || fn.form === 'constructor') return undefined
  const isOnOwnLine = ({ loc }: Pick<Node, 'loc'>): boolean => loc.start.line > body!.loc.start.line
  const end = /^[([`]/.test(file.textOf(first)) ? ';' : semicolonOf(file)
  const separator = isOnOwnLine(first) ? end + newlineAt(file, first) : '; '
  const top = file.sourceCode.getCommentsBefore(first).find(isOnOwnLine) ?? first
  return (fixer, ...texts) => fixer.insertTextBefore(top, texts.map(text => text + separator).join(''))
}

/** Whether the top of a function runs once for each load, before any wait. Only Cordis's own call of a method is sure of `this.ctx`. */
function startsWithLoad(link: Link, top: Site, { variable }: ContextName): boolean {
  const isByCordis = (call: Call): boolean => call.how === 'mount' || (roleOf(link, call) === 'later' && !!call.via)
  const isBySetUp = (call: Call): boolean => !!variable && roleOf(link, call) === 'now' && !!wayTo(link, call)?.isSetUp
    && wayTo(link, call)!.calls.every(each => roleOf(link, each) !== 'timer')
  const { callers } = top.frame
  return !!wayTo(link, top)?.isSetUp && gapsBefore(link, top).length === 0 && callers.every(call => isByCordis(call) || isBySetUp(call))
}

/** A variable that an effect of its own sets, made once for each load. */
function variableFor(file: OpenFile, { op }: Site, owner: Fiber | undefined): Flag | undefined {
  const { link } = file
  const context = contextNamedAt(file, op, site => owner ?? lifetimeAt(link, site, undefined))
  const home = context?.variable?.kind === 'parameter' ? context.variable.fn : op.fn
  const isSetUp = (top: Site): boolean => isOnlyLent(top.frame) || startsWithLoad(link, top, context!)
  const insert = context && liveSitesOf(link, home.ops[0]!).every(isSetUp) ? atStartOf(file, home) : undefined
  if (!insert) return undefined
  const text = file.summary.text.slice(home.start, home.end)
  const effectOf = (name: string): string => `${context!.text}.effect(() => () => { ${name} = true${semicolonOf(file)} })`
  // One in another function or block is out of reach, or belongs to an inner plugin.
  const [place, fn] = [file.nodeAt(op), file.nodeAt(home, 'FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression')]
  const isInReach = place && file.lookUp(FLAG, place)?.scope.block === fn
  if (isInReach && text.includes(effectOf(FLAG))) return { name: FLAG, home, owner, declare: () => [] }
  const name = text.includes(FLAG) ? file.claimName(FLAG) : FLAG
  return { name, home, owner, declare: fixer => [insert(fixer, `let ${name} = false`, effectOf(name))] }
}

/** A field that the method which releases the holding sets. */
function fieldFor(file: OpenFile, site: Site, holding: Holding): Flag | undefined {
  const stop = finalStopOf(file.link, holding, site)
  const member = stop && file.nodeAt(stop, 'FunctionExpression')?.parent
  const insert = stop && atStartOf(file, stop)
  if (!insert || member?.type !== 'MethodDefinition') return undefined
  const [name, first] = [`this.${FLAG}`, member.parent.body[0]!]
  const flag = { name, home: site.op.fn, isField: true }
  if (file.textOf(member).includes(`${name} = true`)) return { ...flag, declare: () => [] }
  // A base class or a subclass may use the name.
  const isTaken = storesNamed(file.link, FLAG).length > 0 || file.link.files.some(({ members }) => members.has(FLAG))
  if (isTaken || file.textOf(member.parent).includes(FLAG)) return undefined
  const top = file.sourceCode.getCommentsBefore(first).find(({ loc }) => loc.start.line > member.parent.loc.start.line) ?? first
  const continues = /^[*[]/.test(file.textOf(first)) || first.loc.start.line === member.parent.loc.start.line
  const field = `${FLAG}${file.isTypeScript ? '?: boolean' : ' = false'}${continues ? ';' : semicolonOf(file)}${newlineAt(file, first)}`
  return { ...flag, declare: fixer => [fixer.insertTextBefore(top, field), insert(fixer, `${name} = true`)] }
}

/** A flag that unload sets, and that the code at the site can read. One that an earlier rewrite has left is used again. */
export function flagFor(file: OpenFile, site: Site, holding?: Holding): Flag | undefined {
  const owner = holding && fiberReleasing(holding)
  // Each mount of a plugin has a Fiber of its own, so the usual owner is also asked for anew in each.
  const isUsual = !owner || owner === lifetimeAt(file.link, site, undefined)
  return (isUsual ? variableFor(file, site, undefined) : undefined) ?? (owner && variableFor(file, site, owner))
    ?? (holding && fieldFor(file, site, holding))
}
