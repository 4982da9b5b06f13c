import { acquisitionsOf } from '../model/acquisitions.js'
import { gapsBefore } from '../model/gaps.js'
import { mayNotRepeat } from '../model/next-load.js'
import { framesFrom, IN_SEQUENCE } from '../model/search.js'
import { beside, callsAt, sitesOf } from '../model/sites.js'
import { isDropped } from '../model/uses.js'
import type { Frame, Site } from '../package/values.js'
import { argumentOf, isFunction, parentOf } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { needsItsFunction, semicolonOf, standsInBlock, type Repair } from './edits.js'
import { canBeRevived } from './first-run.js'
import type { OpenFile } from './open-file.js'
import { catchRefusal, runningCleanup } from './release-if-refused.js'
import { mayBeNarrowed } from './safety.js'

/** After a wait, Cordis may refuse the effect. A repair for what another file has acquired by then could not reach this one. */
function mayStrandAnotherFile({ link }: OpenFile, site: Site, cleanup: Frame): boolean {
  const run = framesFrom([cleanup], IN_SEQUENCE)
  return gapsBefore(link, beside(site, site.op)).length > 0 && acquisitionsOf(link).some(({ site: { op }, releases }) =>
    op.fn.file !== site.op.fn.file && releases.some(({ frame }) => run.has(frame)))
}

/** Turns `ctx.on('dispose', cleanup)` into `ctx.effect(() => cleanup)`. */
export function listenerToEffect(file: OpenFile, site: Site): Repair {
  const [call, context] = [file.nodeAt(site.op, 'CallExpression'), lifetimeContextAt(file, site)]
  const listener = call && argumentOf(call, 1)
  const advice = `Write \`${context ?? 'ctx'}.effect(() => cleanup)\`.`
  if (!context || !listener || call.arguments.length > 2 || needsItsFunction(file, call) || !isDropped(site.op)) return { advice }
  // Neither can be the body of an arrow as it stands.
  if (listener.type === 'ObjectExpression' || listener.type === 'SequenceExpression') return { advice }
  if (file.sourceCode.getCommentsInside(call).length > file.sourceCode.getCommentsInside(listener).length) return { advice }
  if (file.isTypeScript && !isFunction(listener) && mayBeNarrowed(site.op)) return { advice }
  // A listener with parameters is meant for another event of that name, and `ctx.on?.(…)` for a host that may have no `effect` either.
  const isSafe = !(isFunction(listener) && listener.params.length > 0) && !call.optional && !mayNotRepeat(file.link, site.op)
    && sitesOf(file.link, site.op).flatMap(callsAt).every(({ how, target, fiber }) =>
      how !== 'lost' || !target || canBeRevived(file.link, target, fiber))
  const effectOn = (cleanup: string): string => `${context}.effect(() => ${cleanup})`
  const [statement, frame] = [parentOf(call), callsAt(site).find(({ how }) => how === 'lost')?.target]
  const refusal = frame && statement.type === 'ExpressionStatement' && standsInBlock(statement) && mayStrandAnotherFile(file, site, frame)
    && runningCleanup(file, listener, frame, statement, name => effectOn(name) + semicolonOf(file))
  if (refusal) return { advice, isSafe, fix: catchRefusal(file, statement, refusal) }
  return { advice, isSafe, fix: fixer => fixer.replaceText(call, effectOn(file.textOf(listener))) }
}
