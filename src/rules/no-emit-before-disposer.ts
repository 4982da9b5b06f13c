import { ancestorsOf, contains, isBefore, type Fn, type Node } from '../analysis/ast.js'
import { cordisCalls } from '../analysis/calls.js'
import { createRule } from '../analysis/create-rule.js'
import { bodiesOf, functionsIn, handoversOf } from '../analysis/effects.js'
import type { FileModel } from '../analysis/file-model.js'
import { directCallsOf } from '../analysis/flow.js'
import { identityOf, type Identity } from '../analysis/identity.js'
import { mutationsOf } from '../analysis/mutations.js'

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
    for (const { fn } of emits.size > 0 ? bodiesOf(file) : []) {
      for (const call of directCallsOf(file, fn)) {
        if (!emits.has(call) || isGuarded(fn, call)) continue
        const handovers = handoversOf(file, fn)
        const change = mutationsOf(file, fn).find(({ node, target }) => {
          const undoes = handovers.filter(({ value }) => isUndo(file, value, target))
          return isBefore(node, call) && undoes.some(({ position }) => isBefore(call, position))
            && !undoes.some(({ position }) => position.type === 'YieldExpression' && isBefore(position, call))
        })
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

function isUndo(file: FileModel, value: Node, target: Identity): boolean {
  return identityOf(file, value) === target || functionsIn(file, value).some(cleanup => mutationsOf(file, cleanup).some(mutation => mutation.target === target))
}
