// Has unload end a loop that would go round for ever.
import { unreachedReleaseOf } from '../model/leak-labels.js'
import type { Leak } from '../model/leaks.js'
import { mayNotRepeat } from '../model/next-load.js'
import { isWaitedOnTheSpot } from '../model/sequence.js'
import { opsOf, partsOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import { cleanupOn, lifetimeContextAt } from './contexts.js'
import { newlineAt, semicolonOf, standsInBlock, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'

/** A function that is declared to give `never`, or a value, may not run to its end. */
function needsNoEnd({ returnType }: Fn): boolean {
  return returnType?.kind === 'promise' && returnType.of?.kind !== 'nothing'
}

/** Whether a test at the top is enough: the loop stands in no other, and each round ends with its last wait. */
function testsAfterWait(test: Op): boolean {
  const [loop, ...around] = regionsOf(test)
  const last = opsOf(test.fn, 'await', 'call').findLast(op => regionsOf(op).includes(loop!))!
  return last.kind === 'await' && last.region === loop && around.every(({ kind }) => kind !== 'loop')
}

/** Never a safe fix: whatever follows the loop, or its promise, would run for the first time. */
export function endLoop(file: OpenFile, leak: Leak): Repair {
  const { link } = file
  const { op } = leak.site
  const context = lifetimeContextAt(file, leak.site, () => undefined)
  const [effect, unreached] = [cleanupOn(context), unreachedReleaseOf(link, leak)]
  if (leak.way!.calls.every(call => call.how === 'mount' || (call.how === 'call' && isWaitedOnTheSpot(call))))
    return { advice: `The plugin's body waits for it, and so never ends. Start it without waiting, and end it in ${effect}.` }
  if (unreached) return { advice: `${unreached}Do that in ${effect}.` }
  if (op.region?.test !== op) return { advice: `Give it a \`signal\`, and abort that in ${effect}.` }
  if (partsOf(op).some(({ key }) => key === 'aborted')) return { advice: `Abort its signal in ${effect}.` }
  const loop = op.kind === 'literal' && testsAfterWait(op) ? file.nodeAt(op.region, 'WhileStatement') : undefined
  if (!loop || !context || !standsInBlock(loop) || mayNotRepeat(link, op) || (file.isTypeScript && needsNoEnd(op.fn)))
    return { advice: `After each wait, have it test a flag that is set in ${effect}.` }
  const [name, end] = [file.claimName('running'), semicolonOf(file)]
  const cleanup = `${context}.effect(() => () => { ${name} = false${end} })`
  const declarations = [`let ${name} = true`, cleanup].map(text => text + end + newlineAt(file, loop)).join('')
  return {
    advice: `Write \`while (${name})\`, after \`let ${name} = true\` and \`${cleanup}\`.`,
    fix: fixer => [fixer.insertTextBefore(loop, declarations), fixer.replaceText(loop.test, name)],
  }
}
