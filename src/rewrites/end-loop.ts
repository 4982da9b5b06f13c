// Has unload end a loop that would go round for ever.
import { unreachedReleaseOf } from '../model/labels.js'
import type { Leak } from '../model/leaks.js'
import { cleanupOn, lifetimeContextAt } from './contexts.js'
import { newlineAt, semicolonOf, standsInBlock, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { mayNotRepeat, runsOnEachLoad } from './safety.js'

export function endLoop(file: OpenFile, leak: Leak): Repair {
  const { link } = file
  const { op } = leak.site
  const context = lifetimeContextAt(file, leak.site, () => undefined)
  const effect = cleanupOn(context)
  const unreached = unreachedReleaseOf(link, leak)
  if (unreached) return { advice: `${unreached}Do that in ${effect}.` }
  if (op.region?.test !== op) return { advice: `Give it a \`signal\`, and abort that in ${effect}.` }
  const loop = op.kind === 'literal' ? file.nodeAt(op.region, 'WhileStatement') : undefined
  if (!loop || !context || !standsInBlock(loop) || mayNotRepeat(link, op) || (file.isTypeScript && needsNoEnd(op.fn)))
    return { advice: `Have it test a flag, and set that in ${effect}.` }
  const [name, end] = [file.claimName('running'), semicolonOf(file)]
  const cleanup = `${context}.effect(() => () => { ${name} = false${end} })`
  const declarations = [`let ${name} = true`, cleanup].map(text => text + end + newlineAt(file, loop)).join('')
  // What follows such an `await` has never run.
  const isAwaited = leak.way!.calls.some(call => call.how === 'call' && call.op.user?.kind === 'await')
  return {
    advice: `Write \`while (${name})\`, after \`let ${name} = true\` and \`${cleanup}\`.`,
    isSafe: runsOnEachLoad(link, op, false) && !isAwaited,
    fix: fixer => [fixer.insertTextBefore(loop, declarations), fixer.replaceText(loop.test, name)],
  }
}

/** A function that is declared to give `never`, or a value, may not run to its end. */
function needsNoEnd({ returnType }: Leak['site']['op']['fn']): boolean {
  return returnType?.kind === 'promise' && returnType.of?.kind !== 'nothing'
}
