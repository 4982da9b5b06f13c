// Events that a body emits between making a change and handing over its undo.
import { question, type FileModel, type Question } from '../file-model.js'
import { ancestorsOf, contains, firstAfter, isBefore, type Call, type Fn, type Node } from '../syntax/ast.js'
import { areExclusive } from '../syntax/branches.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { calleeOf } from '../syntax/resolve.js'
import { pushTo } from '../syntax/syntax-index.js'
import { cordisCalls } from '../values/calls.js'
import { functionsIn, handoversOf } from './effects.js'
import { directCallsOf } from './flow.js'
import { mutationsOf, undoes, type Mutation } from './mutations.js'

interface Undo {
  undo: Mutation
  /** Where it is handed over. */
  position: Node
}

export const emitsOf: Question<void, Set<Call>> = question(new Set(), file => new Set(cordisCalls(file, ['emit']).map(({ call }) => call)))

function isInTry(fn: Fn, call: Node): boolean {
  return [...ancestorsOf(call, fn)].some(ancestor => ancestor.type === 'TryStatement' && contains(ancestor.block, call))
}

/** An `emit`, or the call of a helper that lets a listener's error through. */
function announces(file: FileModel, call: Call): boolean {
  const emits = emitsOf(file)
  if (emits.has(call)) return true
  const helper = calleeOf(file, call)
  return !!helper && !helper.async && directCallsOf(file, helper).some(inner => emits.has(inner) && !isInTry(helper, inner))
}

/** What the disposers of a body change. A disposer that is handed over as it is changes itself. */
const undosOf: Question<Fn, Map<Identity, Undo[]>> = question(new Map(), (file, fn) => {
  const undos = new Map<Identity, Undo[]>()
  for (const { value, position } of handoversOf(file, fn)) {
    const itself = { node: value, target: identityOf(file, value), how: 'call' }
    const changes = functionsIn(file, value).flatMap(cleanup => mutationsOf(file, cleanup))
    for (const undo of [itself, ...changes]) pushTo(undos, undo.target, { undo, position })
  }
  return undos
})

function isUndoneTooLate(file: FileModel, fn: Fn, change: Mutation, emit: Call): boolean {
  // An earlier `return` is a way out that never gets to the `emit`.
  const isOnSamePath = (position: Node): boolean => position.type === 'YieldExpression' || isBefore(emit, position)
  const first = undosOf(file, fn).get(change.target)?.find(({ undo, position }) => undoes(undo, change) && isOnSamePath(position))
  return !!first && isBefore(emit, first.position)
}

/** The first change that stays for good if a listener throws, with the call that runs the listeners. */
export function earlyEmitOf(file: FileModel, fn: Fn): { emit: Call, change: Mutation } | undefined {
  const announcements = directCallsOf(file, fn)
    .filter(call => announces(file, call) && !isInTry(fn, call))
    .sort((a, b) => a.range[0] - b.range[0])
  if (announcements.length === 0) return undefined
  for (const change of mutationsOf(file, fn)) {
    const emit = firstAfter(announcements, change.node)
    if (emit && !areExclusive(change.node, emit) && isUndoneTooLate(file, fn, change, emit)) return { emit, change }
  }
  return undefined
}
