// Remedies that move a call to another context.
import type { Stray } from '../model/kinship.js'
import type { OuterRegistration } from '../model/outer-registrations.js'
import { fiberSettingUp } from '../model/reach.js'
import { beside, onlyOf, valuesAt } from '../model/sites.js'
import { receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { contextNamedAt } from './contexts.js'
import type { Remedy, Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

type Change = Omit<Remedy<string>, 'messageId'>

function replace({ start, end }: Op, text: string): Rewrite {
  return fixer => fixer.replaceTextRange([start, end], text)
}

export function registerOnInner(file: OpenFile, { call, outer }: OuterRegistration): Change {
  const receiver = receiverOf(call.op)
  const context = receiver && receiver.kind !== 'call' ? onlyOf(valuesAt(beside(call, receiver))) : undefined
  const isReplaceable = context?.kind === 'context' && !context.isExtended && outer.kind !== 'root'
  const name = isReplaceable ? contextNamedAt(file, call.op, ({ frame }) => fiberSettingUp(file.link, frame))?.text : undefined
  return { data: { name }, fix: name === undefined ? undefined : replace(receiver!, name) }
}

export function createOnParent(file: OpenFile, { call, context, parentName, isContextReplaceable }: Stray): Change {
  const { op } = parentName ?? {}
  const variable = op?.kind === 'read' || op?.kind === 'write' ? op.detail : undefined
  const [write, ...others] = variable?.writes ?? []
  const node = file.has(call.op) ? file.nodeAt(call.op) : undefined
  const declared = node && variable && file.lookUp(variable.name, node)?.defs[0]?.name.range[0]
  const isInReach =
    write && others.length === 0 && write.end <= call.op.start && declared !== undefined && write.start <= declared && declared < write.end
  return {
    data: { parent: variable?.name },
    fix: isInReach && isContextReplaceable ? replace(context, `${variable!.name}.ctx`) : undefined,
  }
}
