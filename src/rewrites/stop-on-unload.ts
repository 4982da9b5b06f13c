import { closuresIn, valuesAt } from '../model/sites.js'
import type { Site } from '../package/values.js'
import { addAfter, type Repair } from './edits.js'
import { canBeRevived } from './first-run.js'
import type { OpenFile } from './open-file.js'

/** Has the constructor of a Service register its `stop`. Where there is a `start`, which never runs either, it would stop nothing. */
export function stopOnUnload(file: OpenFile, site: Site): Omit<Repair, 'advice'> {
  const { op } = site
  const body = file.nodeAt(op, 'MethodDefinition', 'PropertyDefinition')?.parent
  const memberNamed = (name: string): unknown => body?.body.find(member => 'key' in member && file.textOf(member.key) === name)
  const constructor = body?.body.find(member => member.type === 'MethodDefinition' && member.kind === 'constructor')
  const last = constructor?.type === 'MethodDefinition' ? constructor.value.body?.body.at(-1) : undefined
  if (!last || memberNamed('start') || file.own(last.parent, 'ReturnStatement').length > 0) return {}
  const stops = closuresIn(valuesAt(site)).flatMap(({ frames }) => frames)
  return {
    isSafe: stops.every(stop => canBeRevived(file.link, stop, stop.callers[0]!.fiber)),
    fix: fixer => addAfter(file, fixer, last, 'this.ctx.effect(() => () => this.stop())'),
  }
}
