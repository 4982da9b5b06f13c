// Subclasses of Cordis's `Service`.
import { escapeName } from '../../project/code-text.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, callOf, constructorOf, isClass, isFunction, keyOf, lastNameOf, objectOf, type Class, type Fn, type Node,
} from '../syntax/ast.js'
import { constantString } from '../syntax/constants.js'
import { originsOf } from '../syntax/origins.js'
import { classOfThis, localLineage, memberOfThis, resolve } from '../syntax/resolve.js'
import { importOf } from '../syntax/variables.js'
import { internOwner, type Owner } from '../values/owners.js'
import { isServiceType } from '../values/type-evidence.js'
import { isCoreClass, valueOf } from '../values/value-of.js'

/** `direct` where this file shows every class up to Cordis's `Service`; `indirect` where only the types do. */
export const serviceLineageOf: Question<Class, 'direct' | 'indirect' | undefined> = question(undefined, (file, cls) => {
  const base = localLineage(file, cls).at(-1)?.superClass
  if (!base) return undefined
  if (isCoreClass(file, base, 'Service')) return 'direct'
  return isServiceType(file, base) ? 'indirect' : undefined
})

/** The method `[Service.init]`. */
export const initOf: Question<Class, Fn | undefined> = question(undefined, (file, cls) => {
  for (const member of cls.body.body) {
    if (!('computed' in member && member.computed && 'value' in member) || member.static || !isFunction(member.value)) continue
    const key = resolve(file, member.key)
    const holder = objectOf(key)
    if (holder && lastNameOf(key) === 'init' && isCoreClass(file, holder, 'Service')) return member.value
  }
  return undefined
})

/** Whose context `this.ctx` is, where `this` is a Service. */
export function ownerOfThis(file: FileModel, node: Node): Owner | undefined {
  const cls = classOfThis(node)
  if (!cls || !serviceLineageOf(file, cls)) return undefined
  const member = memberOfThis(node)!
  const isSetUp = member.type === 'PropertyDefinition'
    || keyOf(member) === 'constructor'
    || ('value' in member && member.value === initOf(file, cls))
  return internOwner(file, { kind: isSetUp ? 'plugin' : 'caller', node: cls })
}

/** The name in `super(ctx, 'name')`. */
export function serviceNameOf(file: FileModel, cls: Class): string | undefined {
  const constructor = constructorOf(cls)
  const call = constructor && file.syntax.own(constructor, 'CallExpression').find(({ callee }) => callee.type === 'Super')
  return call && constantString(file, argumentOf(call, 1))
}

function classOfInstance(file: FileModel, node: Node): Node | undefined {
  if (node.type === 'NewExpression') return resolve(file, node.callee)
  return node.type === 'ThisExpression' || node.type === 'Super' ? classOfThis(node) : undefined
}

function mayBeInstance(file: FileModel, node: Node, cls: Class, service: string | undefined): boolean {
  return originsOf(file, node).some(origin => {
    const value = valueOf(file, origin)
    if (value?.kind === 'service') return service === undefined || value.path === service
    const made = classOfInstance(file, origin)
    if (isClass(made)) return localLineage(file, made).includes(cls) || localLineage(file, cls).includes(made)
    // What the service makes or keeps is not the service.
    return origin.type !== 'NewExpression' && classOfThis(origin) !== cls && (origin.type !== 'Identifier' || !importOf(file, origin))
  })
}

/** `this[name]()` may call any method. */
function callsByComputedName(file: FileModel, cls: Class): boolean {
  return file.syntax.within(cls, 'MemberExpression')
    .some(member => objectOf(member)?.type === 'ThisExpression' && keyOf(member) === undefined && callOf(member))
}

/** Whether anything in the package may call a method of this Service. */
export function mayBeCalled(file: FileModel, cls: Class, method: string): boolean {
  const service = serviceNameOf(file, cls)
  if (callsByComputedName(file, cls)) return true
  if (file.syntax.membersNamed(method).some(member => mayBeInstance(file, member.object, cls, service))) return true
  const names = [cls.id?.name, service].flatMap(name => name === undefined ? [] : escapeName(name))
  const mentions = new RegExp(String.raw`\b(?:${names.join('|')})\b`)
  return file.package.matching(new RegExp(String.raw`\.${method}\b`)).some(({ code }) => mentions.test(code))
}
