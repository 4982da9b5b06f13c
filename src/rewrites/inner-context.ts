// Remedies that move a call to another context.
import { LISTEN, TIMERS } from '../cordis/api.js'
import type { Stray } from '../model/kinship.js'
import { maySpoilNextLoad } from '../model/next-load.js'
import type { OuterRegistration } from '../model/outer-registrations.js'
import { fiberStarting } from '../model/reach.js'
import { beside, callsAt, isCordisCall, onlyOf, sourceOf, valuesAt } from '../model/sites.js'
import { partsOf } from '../package/declared-types.js'
import type { Fiber, Site } from '../package/values.js'
import { receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { contextNamedAt } from './contexts.js'
import type { Fix, Fixer, Remedy } from './edits.js'
import type { OpenFile } from './open-file.js'
import { passContext } from './pass-context.js'
import { runsOnEachLoad } from './safety.js'

type Change = Omit<Remedy<string>, 'messageId'>

function replace({ start, end }: Op, text: string): (fixer: Fixer) => Fix {
  return fixer => fixer.replaceTextRange([start, end], text)
}

/** Gives the callback of `ctx.inject(…, () => …)` the context that it does not take yet. */
function addContextParameter(file: OpenFile, { frame }: Site, receiver: Op): Change | undefined {
  const [mount, ...others] = frame.callers
  const isInline = mount?.how === 'mount' && others.length === 0 && frame.closure!.site.op.user === mount.op
  const fn = isInline ? file.nodeAt(frame.fn, 'ArrowFunctionExpression', 'FunctionExpression') : undefined
  if (!fn || fn.params.length > 0) return undefined
  const [name, open] = [file.claimName('inner'), file.sourceCode.getFirstToken(fn, ({ value }) => value === '(')!]
  const outer = receiver.kind === 'read' ? file.lookUp(receiver.detail.name, fn)?.identifiers[0]?.typeAnnotation?.typeAnnotation : undefined
  // The callback is given a plain context, and not one of a type that extends it.
  const parts = partsOf(file.link, receiver.kind === 'read' ? receiver.detail.type : undefined)
  const isPlain = outer?.type === 'TSAnyKeyword' || (parts.length === 1 && parts[0]?.kind === 'imported' && parts[0].name === 'Context')
  const type = outer && isPlain ? `: ${file.textOf(outer)}` : ''
  return {
    data: { name },
    // Without a type it could be an implicit `any`.
    isSafe: !file.isTypeScript || type !== '',
    fix: fixer => [fixer.insertTextAfter(open, name + type), replace(receiver, name)(fixer)],
  }
}

/** A plugin that is mounted on `ctx.guild()` or `ctx.isolate(…)` hears and sees less than the context around it. */
function isFilteredBelow(inner: Fiber, outer: Fiber): boolean {
  const receiver = inner.call && receiverOf(inner.call.op)
  if (receiver && sourceOf(beside(inner.call!, receiver)).op.kind === 'call') return true
  return !!inner.parent && inner.parent !== outer && isFilteredBelow(inner.parent, outer)
}

export function registerOnInner(file: OpenFile, { call, outer, inner }: OuterRegistration): Change {
  const receiver = receiverOf(call.op)
  const context = receiver && receiver.kind !== 'call' ? onlyOf(valuesAt(beside(call, receiver))) : undefined
  const isReplaceable = context?.kind === 'context' && !context.isExtended && outer.kind !== 'root'
  const name = isReplaceable ? contextNamedAt(file, call.op, ({ frame }) => fiberStarting(file.link, frame))?.text : undefined
  const parameter = isReplaceable && name === undefined ? addContextParameter(file, call, receiver!) : undefined
  // A child plugin or a service may be meant to stay, and a guard may keep the next load from registering again.
  const isSafe = isCordisCall(call, 'effect', ...LISTEN, ...TIMERS) && runsOnEachLoad(file.link, call.op, true)
    && !isFilteredBelow(inner, outer)
    && !callsAt(call).some(({ how, target }) => how === 'cleanup' && target && maySpoilNextLoad(file.link, target, inner))
  if (parameter) return { ...parameter, isSafe: isSafe && parameter.isSafe }
  const passed = isReplaceable && name === undefined ? passContext(file, call) : undefined
  if (passed)
    return { data: { name: passed.name }, isSafe, fix: fixer => [...passed.prepare(fixer), replace(receiver!, passed.name)(fixer)] }
  return { data: { name }, isSafe, fix: name === undefined ? undefined : replace(receiver!, name) }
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
