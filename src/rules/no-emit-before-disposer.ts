import { createRule } from '../analysis/create-rule.js'
import { question, type FileModel, type Question } from '../analysis/file-model.js'
import { bodiesOf, functionsIn, handoversOf } from '../analysis/lifecycle/effects.js'
import { directCallsOf } from '../analysis/lifecycle/flow.js'
import { mutationsOf, undoes, type Mutation } from '../analysis/lifecycle/mutations.js'
import { ancestorsOf, contains, firstAfter, isBefore, type Call, type Fn, type Node } from '../analysis/syntax/ast.js'
import { areExclusive } from '../analysis/syntax/branches.js'
import { identityOf, type Identity } from '../analysis/syntax/identity.js'
import { calleeOf } from '../analysis/syntax/resolve.js'
import { pushTo } from '../analysis/syntax/syntax-index.js'
import { cordisCalls } from '../analysis/values/calls.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Hand over the undo of a change before announcing it with `emit`', level: 'error', affects: 'all' },
    schema: [],
    messages: {
      emit: 'If a listener throws here, the effect never hands over its disposer, and the change on line {{line}} stays for good. Yield the undo before this `emit`, or emit after `ctx.effect` has returned.',
    },
  },
  trigger: /\bemit\b/,
  create(context, file) {
    const emits = new Set(cordisCalls(file, ['emit']).map(({ call }) => call))
    const announces = (call: Call): boolean => {
      const helper = calleeOf(file, call)
      return emits.has(call) || (!!helper && !helper.async && directCallsOf(file, helper).some(inner => emits.has(inner) && !isGuarded(helper, inner)))
    }
    for (const { fn } of emits.size > 0 ? bodiesOf(file) : []) {
      const announcements = directCallsOf(file, fn).filter(call => announces(call) && !isGuarded(fn, call)).sort((a, b) => a.range[0] - b.range[0])
      for (const change of announcements.length > 0 ? mutationsOf(file, fn) : []) {
        const call = firstAfter(announcements, change.node)
        if (!call || areExclusive(change.node, call) || !isUndoneTooLate(file, fn, change, call)) continue
        context.report({ node: call, messageId: 'emit', data: { line: change.node.loc.start.line } })
        break
      }
    }
  },
})

function isGuarded(fn: Fn, call: Node): boolean {
  return [...ancestorsOf(call, fn)].some(ancestor => ancestor.type === 'TryStatement' && contains(ancestor.block, call))
}

/** What the disposers of a body change, and where each is handed over. A disposer that is handed over as it is changes itself. */
const undosOf: Question<Fn, Map<Identity, { undo: Mutation, position: Node }[]>> = question(new Map(), (file, fn) => {
  const undos = new Map<Identity, { undo: Mutation, position: Node }[]>()
  for (const { value, position } of handoversOf(file, fn)) {
    const changes = [{ node: value, target: identityOf(file, value), how: 'call' }, ...functionsIn(file, value).flatMap(cleanup => mutationsOf(file, cleanup))]
    for (const undo of changes) pushTo(undos, undo.target, { undo, position })
  }
  return undos
})

function isUndoneTooLate(file: FileModel, fn: Fn, change: Mutation, emit: Call): boolean {
  // An earlier `return` is a way out that never gets to the `emit`.
  const first = undosOf(file, fn).get(change.target)?.find(({ undo, position }) => undoes(undo, change) && (position.type === 'YieldExpression' || isBefore(emit, position)))
  return !!first && isBefore(emit, first.position)
}
