import { question, type FileModel, type Question } from '../file-model.js'
import type { Call } from '../syntax/ast.js'
import { possibleRegistrations } from './context-evidence.js'
import type { Disposer, Value } from './cordis-values.js'
import { disposerOf, valueOf } from './value-of.js'

export type CordisCall = Extract<Value, { kind: 'method' }> & { call: Call }

/** The method of Cordis that a call runs. */
export function methodOf(file: FileModel, call: Call): CordisCall | undefined {
  const value = valueOf(file, call.callee)
  return value?.kind === 'method' ? { ...value, call } : undefined
}

/** The calls of these methods of Cordis, in source order. `where` spares the others from being looked up. */
export function cordisCalls(file: FileModel, names: readonly string[], where: (call: Call) => boolean = () => true): CordisCall[] {
  return file.syntax.callsNamed(...names)
    .filter(where)
    .flatMap(call => methodOf(file, call) ?? [])
    .filter(({ name }) => names.includes(name))
}

export type Registration = Disposer & { call: Call, path: string }

/** The calls of service methods that are known to return a disposer. */
export const registrationsOf: Question<void, Registration[]> = question([], file => possibleRegistrations(file).flatMap(call => {
  const disposer = disposerOf(file, call)
  return disposer?.call === call && disposer.path ? [disposer as Registration] : []
}))
