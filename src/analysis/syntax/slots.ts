// The places where a module, an object or a class offers a value under a name, whichever syntax puts it there.
import { MOUNT, PLUGIN_KEYS } from '../../cordis/api.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, callTaking, enclosingFunction, isClass, isFunction, keyOf, lastNameOf, literalString, objectOf, unwrap,
  type Class, type Fn, type Node, type NodeOf,
} from './ast.js'
import { identityOf, memberIdentity, type Identity } from './identity.js'
import { assignedTarget, functionOf, resolve } from './resolve.js'
import { pushTo } from './syntax-index.js'

export interface Slot {
  holder: Identity
  key: string
  /** Undefined where it is out of sight, as for a re-export. */
  value: Node | undefined
  /** The export, property or assignment. */
  site: Node
  isExport: boolean
}

function isExportsObject(node: Node): boolean {
  const object = objectOf(node)
  return lastNameOf(node) === 'exports' && (!object || (object.type === 'Identifier' && object.name === 'module'))
}

function exportsAt(file: FileModel, node: Node): Identity {
  return memberIdentity(file, enclosingFunction(node) ?? file.sourceCode.ast, 'exports')
}

/** A function with `inject` assigned to it is the same holder as its bound copies. */
export function holderIdentityOf(file: FileModel, node: Node): Identity {
  return functionOf(file, node) ?? identityOf(file, node)
}

type AddExport = (holder: Identity, key: string | undefined, value: Node | null | undefined, site: Node, isExport?: boolean) => void

/** ES exports, and CommonJS ones. The browser half of a dsh plugin has its own `exports` inside a factory. */
const exportSlots: Question<void, Slot[]> = question([], file => {
  const program = file.sourceCode.ast
  const slots: Slot[] = []
  const add: AddExport = (holder, key, value, site, isExport = true) => {
    if (key !== undefined) slots.push({ holder, key, value: value ?? undefined, site, isExport })
  }
  for (const node of file.syntax.all('ExportDefaultDeclaration')) add(program, 'default', node.declaration, node)
  for (const node of file.syntax.all('TSExportAssignment')) add(program, 'default', node.expression, node)
  for (const node of file.syntax.all('ExportNamedDeclaration')) addNamedExports(file, node, add)
  for (const node of file.syntax.all('AssignmentExpression')) addCommonJsExports(file, node, slots, add)
  for (const property of file.syntax.all('Property')) {
    const key = keyOf(property)
    const table = property.parent
    if ((key !== 'apply' && key !== 'default') || !isGetterTable(table)) continue
    for (const entry of table.properties) add(table, keyOf(entry), getterResultOf(entry), entry)
  }
  return slots
})

function addNamedExports(file: FileModel, node: NodeOf<'ExportNamedDeclaration'>, add: AddExport): void {
  if (node.exportKind === 'type') return
  const namespace = node.parent.type === 'TSModuleBlock' ? node.parent.parent : undefined
  const holder = namespace ? identityOf(file, namespace.id) : file.sourceCode.ast
  const isExport = !namespace
  const { declaration } = node
  for (const specifier of node.specifiers) {
    const key = lastNameOf(specifier.exported) ?? literalString(specifier.exported)
    add(holder, key, node.source ? undefined : specifier.local, specifier, isExport)
  }
  if (isFunction(declaration) || isClass(declaration)) add(holder, declaration.id?.name, declaration, node, isExport)
  if (declaration?.type !== 'VariableDeclaration') return
  for (const { id, init } of declaration.declarations) {
    if (id.type === 'Identifier') add(holder, id.name, init, node, isExport)
    else for (const { name } of file.syntax.within(id, 'Identifier')) add(holder, name, undefined, node, isExport)
  }
}

function addCommonJsExports(file: FileModel, node: NodeOf<'AssignmentExpression'>, earlier: readonly Slot[], add: AddExport): void {
  const object = objectOf(node.left)
  if (!object || !(isExportsObject(node.left) || isExportsObject(object))) return
  const holder = exportsAt(file, node)
  if (isExportsObject(object)) {
    // `exports.default = exports.apply` repeats an earlier export.
    const source = objectOf(node.right)
    const repeated = source && isExportsObject(source)
      ? earlier.findLast(slot => slot.holder === holder && slot.key === lastNameOf(node.right))
      : undefined
    add(holder, lastNameOf(node.left), repeated?.value ?? node.right, node)
    return
  }
  add(holder, 'default', node.right, node)
  const whole = resolve(file, node.right)
  for (const property of whole.type === 'ObjectExpression' ? whole.properties : []) {
    if (property.type === 'Property') add(holder, keyOf(property), property.value, property)
  }
}

function getterResultOf(entry: Node): Node | undefined {
  if (entry.type !== 'Property' || entry.value.type !== 'ArrowFunctionExpression') return undefined
  const { params, body } = entry.value
  return params.length === 0 && body.type === 'Identifier' ? body : undefined
}

/** Bundlers list a module's exports as `__export(exports, { apply: () => apply })`. */
function isGetterTable(node: Node): boolean {
  const call = callTaking(node)
  if (node.type !== 'ObjectExpression' || !call) return false
  return !MOUNT.includes(lastNameOf(call.callee) ?? '') && node.properties.every(getterResultOf)
}

/** `module.exports = plugin` replaces the module, so it hides nothing of it. */
export function isWholeModule({ site }: Slot): boolean {
  return site.type === 'AssignmentExpression' && isExportsObject(site.left)
}

const slotsByKey: Question<void, Map<string, Slot[]>> = question(new Map(), file => {
  const slots = new Map<string, Slot[]>()
  for (const slot of exportSlots(file)) pushTo(slots, slot.key, slot)
  const add = (site: Node, key: string | undefined, value: Node | null, holder: () => Identity): void => {
    if (key === undefined || !PLUGIN_KEYS.has(key)) return
    pushTo(slots, key, { holder: holder(), key, value: value ?? undefined, site, isExport: false })
  }
  for (const property of file.syntax.all('Property')) {
    const object = property.parent
    if (object.type !== 'ObjectExpression' || !PLUGIN_KEYS.has(keyOf(property) ?? '') || isGetterTable(object)) continue
    add(property, keyOf(property), property.kind === 'init' ? property.value : null, () => {
      const call = callTaking(object)
      return holderIdentityOf(file, (call && assignedTarget(file, call)) ?? object)
    })
  }
  for (const member of [...file.syntax.all('PropertyDefinition'), ...file.syntax.all('MethodDefinition')]) {
    if (member.static) add(member, keyOf(member), member.type === 'PropertyDefinition' ? member.value : null, () => member.parent.parent)
  }
  for (const node of file.syntax.all('AssignmentExpression')) {
    const target = unwrap(node.left)
    if (target.type !== 'MemberExpression' || isExportsObject(target.object)) continue
    add(node, keyOf(target), node.right, () => holderIdentityOf(file, target.object))
  }
  for (const call of file.syntax.callsNamed('defineProperty')) {
    const target = argumentOf(call, 0)
    if (!target) continue
    const holder = (): Identity => isExportsObject(target) ? exportsAt(file, call) : holderIdentityOf(file, target)
    add(call, literalString(call.arguments[1]), null, holder)
  }
  return slots
})

/** Every export of this name, and for the keys of a plugin, every property too. */
export function slotsNamed(file: FileModel, key: string): readonly Slot[] {
  return slotsByKey(file).get(key) ?? []
}

const slotsByHolder: Question<string, Map<Identity, Slot[]>> = question(new Map(), (file, key) => {
  const slots = new Map<Identity, Slot[]>()
  for (const slot of slotsNamed(file, key)) pushTo(slots, slot.holder, slot)
  return slots
})

export function slotsOf(file: FileModel, holder: Identity, key: string): Slot[] {
  return slotsByHolder(file, key).get(holder) ?? []
}

/** The function or class that an expression is, or is a bound copy of. */
export function declarationOf(file: FileModel, node: Node | undefined): Fn | Class | undefined {
  const target = node && resolve(file, node)
  return isClass(target) ? target : target && functionOf(file, target)
}

export const exportedDeclarations: Question<void, Map<Fn | Class, string[]>> = question(new Map(), file => {
  const names = new Map<Fn | Class, string[]>()
  for (const { isExport, key, value } of exportSlots(file)) {
    const declaration = isExport && declarationOf(file, value)
    if (declaration) pushTo(names, declaration, key)
  }
  return names
})

export function exportNamesOf(file: FileModel, node: Fn | Class): string[] {
  return exportedDeclarations(file).get(node) ?? []
}
