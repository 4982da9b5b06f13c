import { ancestorsOf, contains, isBefore, type Call, type Fn, type Node } from '../analysis/ast.js'
import { areExclusive } from '../analysis/branches.js'
import { cordisCalls } from '../analysis/calls.js'
import { createRule } from '../analysis/create-rule.js'
import { bodiesOf, functionsIn, handoversOf } from '../analysis/effects.js'
import type { FileModel } from '../analysis/file-model.js'
import { directCallsOf } from '../analysis/flow.js'
import { identityOf } from '../analysis/identity.js'
import { mutationsOf, undoes, type Mutation } from '../analysis/mutations.js'
import { calleeOf } from '../analysis/resolve.js'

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
      for (const call of directCallsOf(file, fn).filter(each => announces(each) && !isGuarded(fn, each))) {
        const change = mutationsOf(file, fn).find(mutation => isBefore(mutation.node, call) && !areExclusive(mutation.node, call) && isUndoneTooLate(file, fn, mutation, call))
        if (!change) continue
        context.report({ node: call, messageId: 'emit', data: { line: change.node.loc.start.line } })
        break
      }
    }
  },
})

function isGuarded(fn: Fn, call: Node): boolean {
  return [...ancestorsOf(call, fn)].some(ancestor => ancestor.type === 'TryStatement' && contains(ancestor.block, call))
}

function isUndoneTooLate(file: FileModel, fn: Fn, change: Mutation, emit: Call): boolean {
  const undos = handoversOf(file, fn).filter(({ value }) => identityOf(file, value) === change.target
    || functionsIn(file, value).some(cleanup => mutationsOf(file, cleanup).some(undo => undoes(undo, change))))
  return undos.some(({ position }) => isBefore(emit, position)) && !undos.some(({ position }) => position.type === 'YieldExpression' && isBefore(position, emit))
}
