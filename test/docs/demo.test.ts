import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { ROOT } from '../runtime-shim/runtimes.js'

it('lints the example, fixes a copy, and shows the order changing', () => {
  const output = execFileSync(process.execPath, ['scripts/demo.js'], { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' })
  expect(output).toContain('cordis/no-wrapped-raw-dispose')
  expect(output).toContain('-     yield () => database.rawDispose()\n+     yield database.rawDispose\n')
  expect(output).toContain('Left for you to fix: cordis/no-discarded-disposer, cordis/no-unowned-resource.')
  expect(output).toContain('Before: the database closes while the drafts are being saved.')
  expect(output).toContain('After: the drafts are saved before the database closes.')
  expect(output).not.toContain('✗')
  expect(readFileSync(join(ROOT, 'examples/notes/index.js'), 'utf8')).toContain('yield () => database.rawDispose()')
})
