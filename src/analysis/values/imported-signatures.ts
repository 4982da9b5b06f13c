// Without types, the declaration of something imported from the same package is read from that file's text.
import { methodIn, signatureIn, type Signature } from '../../project/code-text.js'
import { isLocal } from '../../project/package-sources.js'
import type { FileModel } from '../file-model.js'
import { lastNameOf, objectOf, type Node } from '../syntax/ast.js'
import { originsOf } from '../syntax/origins.js'
import { importOf } from '../syntax/variables.js'
import { declaredTypeOf, partsOf } from './annotations.js'

const RETURN_WITH_VALUE = /\breturn[ \t]+[^\s;}]/

function signatureOfExport(file: FileModel, reference: Node, method?: string): Signature | undefined {
  const imported = importOf(file, reference)
  if (!imported || !isLocal(imported.module) || imported.keys.length > 1) return undefined
  const code = file.package.moduleAt(imported.module)?.code
  return code === undefined ? undefined : signatureIn(code, imported.keys[0] ?? 'default', method)
}

/** The class of an instance, by its annotation, its `new`, or a static method that is declared to return one. */
function classReferenceOf(file: FileModel, instance: Node): Node | undefined {
  const [type] = partsOf(file, declaredTypeOf(file, instance))
  if (type?.type === 'TSTypeReference' && importOf(file, type.typeName)) return type.typeName
  const [origin, ...others] = originsOf(file, instance)
  if (!origin || others.length > 0) return undefined
  if (origin.type === 'NewExpression') return origin.callee
  if (origin.type !== 'CallExpression') return undefined
  const cls = objectOf(origin.callee)
  if (!cls) return undefined
  const returned = signatureOfExport(file, cls, lastNameOf(origin.callee))?.returns.replace(/^Promise<(.*)>$/, '$1')
  return returned && returned === importOf(file, cls)?.keys[0] ? cls : undefined
}

/** An imported function, or a method of what an imported class or factory makes. */
export function signatureOfImport(file: FileModel, callee: Node): Signature | undefined {
  const receiver = objectOf(callee)
  const method = lastNameOf(callee)
  const direct = signatureOfExport(file, callee)
  if (direct || !receiver || method === undefined) return direct
  const [origin, ...others] = originsOf(file, receiver)
  const factory = origin?.type === 'CallExpression' && others.length === 0 ? signatureOfExport(file, origin.callee) : undefined
  return signatureOfExport(file, classReferenceOf(file, receiver) ?? receiver, method) ?? (factory && methodIn(factory.body, method))
}

/** Whether a function of this package, whose source is at hand, is not plainly one without a result. */
export function mayReturnSomething(file: FileModel, callee: Node): boolean {
  const module = importOf(file, callee)?.module
  if (module === undefined || !file.package.moduleAt(module)) return false
  const signature = signatureOfExport(file, callee)
  return !signature || RETURN_WITH_VALUE.test(signature.body)
}
