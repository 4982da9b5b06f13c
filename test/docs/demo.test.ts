import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { ROOT } from '../runtime-shim/runtimes.js'

it('finds a leak, fixes it, and confirms by running that it is gone', () => {
  const output = execFileSync(process.execPath, ['scripts/demo.js'], { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' })
  const [, linted, ranBefore, fixed, ranAfter, order] = output.split(/^\d\. /m)
  expect(linted).toContain('cordis/no-wrapped-raw-dispose')
  expect(ranBefore).toMatch(/20:3 +error +After unload, this interval is still running/)
  expect(ranBefore).toMatch(/18:\d+ +error +This throws at the second load/)
  expect(fixed).toContain('+     yield database.rawDispose\n')
  expect(fixed).toMatch(/^\+ .*clearInterval/m)
  expect(ranAfter).toContain('Nothing survived unload.')
  expect(order).toContain('Before: the database closes while the drafts are being saved.')
  expect(order).toContain('After: the drafts are saved before the database closes.')
  expect(order).not.toContain('✗')
  expect(readFileSync(join(ROOT, 'examples/notes/index.js'), 'utf8')).toContain('yield () => database.rawDispose()')
})
