import type { Site } from '../package/values.js'
import { addAfter, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Has the constructor of a Service register its `stop`. Where there is a `start`, which never runs either, it would stop nothing. */
export function stopOnUnload(file: OpenFile, { op }: Site): Rewrite | undefined {
  const body = file.nodeAt(op, 'MethodDefinition', 'PropertyDefinition')?.parent
  const memberNamed = (name: string): unknown => body?.body.find(member => 'key' in member && file.textOf(member.key) === name)
  const constructor = body?.body.find(member => member.type === 'MethodDefinition' && member.kind === 'constructor')
  const last = constructor?.type === 'MethodDefinition' ? constructor.value.body?.body.at(-1) : undefined
  if (!last || memberNamed('start') || file.own(last.parent, 'ReturnStatement').length > 0) return undefined
  return fixer => addAfter(file, fixer, last, 'this.ctx.effect(() => () => this.stop())')
}
