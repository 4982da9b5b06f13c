import { join } from 'node:path'
import { expect, it } from 'vitest'
import { packageOf } from '../../src/package/packages.js'
import { settingsOf } from '../../src/rules/support/create-rule.js'
import { writeFiles } from '../rules/cases.js'
import { emptyProject } from '../rules/linting.js'

const root = emptyProject({ installed: false })
const LARGE = `// ${'x'.repeat(70)}\n`.repeat(12_000)

function open(name: string) {
  const path = join(root, name, 'index.js')
  writeFiles(join(root, name), { 'package.json': '{ "name": "a" }', 'index.js': '', 'a.js': LARGE, 'b.js': LARGE })
  const found = packageOf(path)
  found.linkOf(found.sourceOf(path, '').summary!, settingsOf(undefined))
  return { path, found }
}

it('keeps the large package that was linted last, and not the one before it', () => {
  const [first, second] = [open('first'), open('second')]
  expect(packageOf(first.path)).toBe(first.found)
  open('third')
  expect(packageOf(second.path)).not.toBe(second.found)
})
