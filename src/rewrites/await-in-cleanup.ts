import { isOnlyFileWork } from '../model/file-work.js'
import { callsAt, callsOfDisposer, sitesOf } from '../model/sites.js'
import type { Call, Frame, Site } from '../package/values.js'
import { opsOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { enclosingFunction, parentOf, receiverOf, stepsOf, wrapped, type Fn, type Node } from '../syntax/ast.js'
import { addAfter, newlineAt, semicolonOf, type Fix, type Fixer, type Repair, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

interface Drop {
  fn: Fn
  /** The statement, or the body of an arrow. */
  step: Node
  /** The `void` before the call, or an empty range. */
  prefix: [number, number]
}

function dropOf(file: OpenFile, op: Op): Drop | undefined {
  const call = file.has(op) ? file.nodeAt(op, 'CallExpression') : undefined
  const fn = call && enclosingFunction(call)
  if (!fn || receiverOf(call, 'forEach', 'map')) return undefined
  const around = parentOf(call)
  const dropped = around.type === 'UnaryExpression' ? around : wrapped(call)
  const step = dropped === fn.body ? dropped : dropped.parent!
  if (step !== dropped && step.type !== 'ExpressionStatement') return undefined
  const start = dropped === around ? file.sourceCode.getFirstToken(dropped, { skip: 1, includeComments: true })! : dropped
  return { fn, step, prefix: [dropped.range[0], start.range[0]] }
}

/** Has one function wait for these of its calls. */
function waitFor(file: OpenFile, ops: Op[]): ((fixer: Fixer) => Fix[]) | undefined {
  const drops = ops.flatMap(op => dropOf(file, op) ?? [])
  if (drops.length < ops.length) return undefined
  const { fn, step, prefix } = drops[0]!
  const declared = fn.async ? undefined : fn.returnType?.typeAnnotation
  const variableType = fn.parent.type === 'VariableDeclarator' && fn.parent.id.typeAnnotation
  if (variableType && /=>\s*undefined/.test(file.textOf(variableType))) return undefined
  if (declared && declared.type !== 'TSVoidKeyword') return undefined
  const awaits = (fixer: Fixer): Fix[] => drops.map(drop => fixer.replaceTextRange(drop.prefix, 'await '))
  if (fn.async) return awaits
  if (!declared && step === fn.body) return fixer => [fixer.removeRange(prefix)]
  const canReturn = !declared && stepsOf(fn).at(-1) === step && file.own(fn, 'ReturnStatement').length === 0
  if (canReturn && drops.length === 1) return fixer => [fixer.replaceTextRange(prefix, 'return ')]
  const holder = fn.parent
  const isMethod = holder.type === 'MethodDefinition' || (holder.type === 'Property' && holder.method)
  if (isMethod && holder.computed) return undefined
  return fixer => [
    fixer.insertTextBefore(isMethod ? holder.key : fn, 'async '),
    ...declared ? [fixer.replaceText(declared, 'Promise<void>')] : [],
    ...awaits(fixer),
  ]
}

/** The calls that lead from the cleanup to a helper. Undefined where anything else uses one of the functions on the way. */
function callsDownTo(file: OpenFile, helper: Frame, cleanup: Frame): Op[] | undefined {
  const calls: Op[] = []
  for (let frame = helper; frame !== cleanup; frame = frame.callers[0]!.frame) {
    const callers = file.link.frames.get(frame.fn)!.flatMap(each => each.callers)
    const { op } = frame.callers[0]!
    if (calls.includes(op) || callers.some(each => each.how !== 'call' || each.op !== op)) return undefined
    calls.push(op)
  }
  return calls
}

/** Waits for the work of all rounds together, so that each starts when it did, whatever becomes of the others. */
function waitAfterLoop(file: OpenFile, op: Op): Rewrite | undefined {
  const drop = dropOf(file, op)
  const last = drop && !drop.fn.returnType && file.own(drop.fn, 'ReturnStatement').length === 0 ? stepsOf(drop.fn).at(-1) : undefined
  if (!last || last.loc.start.line === drop!.fn.body.loc.start.line) return undefined
  const name = file.claimName('pending')
  const declaration = `const ${name}${file.isTypeScript ? ': unknown[]' : ''} = []${semicolonOf(file)}${newlineAt(file, last)}`
  const text = (from: number, to: number): string => file.sourceCode.text.slice(from, to)
  const end = file.sourceCode.getLastToken(drop!.step, ({ value }) => value !== ';')!.range[1]
  const loop = `${text(last.range[0], drop!.prefix[0])}${name}.push(${text(drop!.prefix[1], end)})${text(end, last.range[1])}`
  // `all` alone would end at the first failure, and `allSettled` alone would hide it.
  const wait = `${drop!.fn.async ? 'await' : 'return'} Promise.allSettled(${name}).then(() => Promise.all(${name}))`
  return fixer => [fixer.replaceText(last, declaration + loop), addAfter(file, fixer, last, wait)]
}

/** Among the cleanups of a generator or a list, one that rejects cuts off the others. */
function standsAlone({ link }: OpenFile, call: Call): boolean {
  const isChained = ({ target, result }: Call): boolean => !!target?.fn.isGenerator
    || !!target?.result.values.some(({ kind }) => kind === 'list')
    || (result?.kind === 'disposer' && callsOfDisposer(link, result).some(({ how }) => how === 'cleanup'))
  return call.how === 'cleanup' && !callsAt(call).some(isChained)
}

/** Makes a disposer wait for a promise that it drops. That is safe where no step follows it, and the wait cannot hang. */
export function awaitInCleanup(file: OpenFile, site: Site, cleanup: Frame, floating: Site[]): Omit<Repair, 'advice'> {
  const { frame, op } = site
  const isOnlyCleanup = file.link.frames.get(op.fn)!.flatMap(({ callers }) => callers).every(call => standsAlone(file, call))
  const isLast = frame === cleanup && opsOf(op.fn, 'call', 'new', 'set', 'write', 'delete').every(({ index }) => index <= op.index)
  const isInLoop = regionsOf(op).some(({ kind }) => kind === 'loop')
  const together = isLast && isInLoop && op.fn.attempts.length === 0 ? waitAfterLoop(file, op) : undefined
  const isSafe = isLast && isOnlyCleanup && (!isInLoop || !!together)
    && sitesOf(file.link, op).every(each => isOnlyFileWork(file.link, each))
  return { fix: together ?? waitInTurn(file, site, cleanup, floating), isSafe }
}

/** A helper on the way waits for all that it drops, as it is async from then on. */
function waitInTurn(file: OpenFile, { frame, op }: Site, cleanup: Frame, floating: Site[]): Rewrite | undefined {
  const calls = callsDownTo(file, frame, cleanup)
  if (!calls) return undefined
  const dropsBeside = (call: Op): Op[] =>
    [...new Set([call, ...floating.filter(each => each.op.fn === call.fn && call.fn !== cleanup.fn).map(each => each.op)])]
  const steps = [op, ...calls].map(call => waitFor(file, dropsBeside(call)))
  return steps.every(step => step !== undefined) ? fixer => steps.flatMap(step => step(fixer)) : undefined
}
