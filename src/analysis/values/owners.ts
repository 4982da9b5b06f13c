import { question, type FileModel, type Question } from '../file-model.js'
import { pluginAt } from '../lifecycle/plugins.js'
import type { Call, Class, Fn, Node } from '../syntax/ast.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { resolve } from '../syntax/resolve.js'

/** The Fiber that a context stands for. Equal owners are the same object. */
export type Owner =
  /** The Fiber that runs a plugin of this file. */
  | { kind: 'plugin', node: Fn | Class }
  /** `new Context()`, or with the program as its node, `ctx.root`. */
  | { kind: 'root', node: Node }
  /** The Fiber that `ctx.plugin`, `ctx.inject` or `createScope` makes. */
  | { kind: 'child', node: Call, parent: Owner }
  /** `this.ctx` in a method of a Service is the context of whoever calls it. */
  | { kind: 'caller', node: Class }
  | { kind: 'opaque', node: Node }

const ownersBy: Question<Owner['kind'], Map<Identity, Owner> | undefined> = question(undefined, () => new Map())

export function internOwner(file: FileModel, owner: Owner, identity: Identity = owner.node): Owner {
  const owners = ownersBy(file, owner.kind)
  if (!owners?.has(identity)) owners?.set(identity, owner)
  return owners?.get(identity) ?? owner
}

/** An owner of which nothing is known but that it is the one behind `node`. */
export function opaqueOwner(file: FileModel, node: Node): Owner {
  return internOwner(file, { kind: 'opaque', node: resolve(file, node) }, identityOf(file, node))
}

function parentOwnerOf(file: FileModel, owner: Owner): Owner | undefined {
  if (owner.kind === 'child') return owner.parent
  const plugin = owner.kind === 'plugin' ? pluginAt(file, owner.node) : undefined
  const parents = new Set(plugin?.mounts.map(mount => mount.owner))
  return parents.size === 1 ? [...parents][0] : undefined
}

/** The Fiber whose list holds the `dispose` of this one. */
export function holderOf(file: FileModel, owner: Owner): Owner {
  return parentOwnerOf(file, owner) ?? internOwner(file, { kind: 'opaque', node: file.sourceCode.ast }, owner)
}

/** The owners above this one, as far as the file shows them, nearest first. */
export function ancestorOwnersOf(file: FileModel, owner: Owner): Owner[] {
  const chain = new Set([owner])
  for (const current of chain) chain.add(parentOwnerOf(file, current) ?? current)
  return [...chain].slice(1)
}

export function isWithin(file: FileModel, owner: Owner, ancestor: Owner): boolean {
  return owner === ancestor || ancestorOwnersOf(file, owner).includes(ancestor)
}

/** True only where the two are provably different Fibers. */
export function areDistinct(file: FileModel, first: Owner, second: Owner): boolean {
  if (first === second) return false
  if (isWithin(file, first, second) || isWithin(file, second, first)) return true
  const mounts = (child: Owner, mounted: Owner): boolean =>
    mounted.kind === 'plugin' && !!pluginAt(file, mounted.node)?.mounts.some(({ call }) => call === child.node)
  if ([first, second].some(({ kind }) => kind === 'opaque' || kind === 'caller')) return false
  return !(first.kind === 'root' && second.kind === 'root') && !mounts(first, second) && !mounts(second, first)
}
