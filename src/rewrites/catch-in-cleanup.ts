// Keeps a disposer's error from the rest of its chain.
import { shapeAt } from '../model/shapes.js'
import { beside } from '../model/sites.js'
import type { Site } from '../package/values.js'
import { opsOf } from '../summary/ops.js'
import { lifetimeContextAt } from './contexts.js'
import { newlineAt, semicolonOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Indenting its lines anew would change its value. */
const MULTILINE_TEMPLATE = /`[^`]*\n/

/** Puts the body of a disposer that is written in place into a `try`, whose `catch` logs as Cordis would have. */
export function catchInCleanup(file: OpenFile, site: Site): Rewrite | undefined {
  const { op } = site
  const node = op.kind === 'function' ? file.nodeAt(op, 'ArrowFunctionExpression') : undefined
  const context = node && lifetimeContextAt(file, site, () => undefined)
  if (op.kind !== 'function' || !node || !context || MULTILINE_TEMPLATE.test(file.textOf(node))) return undefined
  // A promise that is returned and not awaited would get past the `catch`.
  const mayReturnPromise = (file.link.frames.get(op.detail) ?? []).some(frame => opsOf(op.detail, 'return')
    .some(({ subject }) => subject.kind !== 'await' && shapeAt(file.link, beside({ frame }, subject)) !== 'nothing'))
  const { body } = node
  if (mayReturnPromise || file.sourceCode.getTokenBefore(body)?.value !== '=>') return undefined
  const [newline, end] = [newlineAt(file, node), semicolonOf(file)]
  const unit = newline.includes('\t') ? '\t' : '  '
  const steps = body.type === 'BlockStatement' ? file.textOf(body) : `{${newline}${unit}${file.textOf(body)}${end}${newline}}`
  const attempt = `try ${steps} catch (error) {${newline}${unit}${context}.logger.error(error)${end}${newline}}`
  return fixer => fixer.replaceText(body, `{${newline}${unit}${attempt.replace(/\n(?!\r?\n)/g, `\n${unit}`)}${newline}}`)
}
