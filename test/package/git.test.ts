import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, expect, test } from 'vitest'
import { expectLeakFound, plainProject, WRAPPED } from './project.js'
import { linesOf, recipe } from './recipes.js'
import { mustPaste, paste, scratch, writeFiles } from './shell.js'
import { publishRepository } from './source.js'

const root = scratch()
const URL = pathToFileURL(join(root, 'repository')).href

beforeAll(() => publishRepository(join(root, 'repository')))

test('the README\'s first screen installs, finds, fixes and gates', { timeout: 300_000 }, async () => {
  const project = writeFiles(plainProject(join(root, 'npm')), { 'index.js': WRAPPED })
  const [install, init, find, fix, gate] = linesOf(recipe('# gate in CI', { URL }))
  await mustPaste(project, `${install}\n${init}`)
  expect(await paste(project, find!)).toMatchObject({ status: 1, stdout: expect.stringContaining('cordis/no-wrapped-raw-dispose') })
  expect(await paste(project, gate!)).toMatchObject({ status: 1, stdout: expect.stringContaining('::error ') })
  await mustPaste(project, `${fix}\n${gate}`)
  expect(readFileSync(join(project, 'index.js'), 'utf8')).toContain('yield child.dispose\n')
})

test('pnpm installs from a git URL, once the build is allowed', { timeout: 300_000 }, async () => {
  const project = plainProject(join(root, 'pnpm'))
  const { stdout } = await paste(project, recipe('pnpm add -D git+', { URL }))
  const [, entry] = /"(eslint-plugin-cordis@git.*)"/.exec(stdout) ?? expect.fail(stdout)
  await mustPaste(project, recipe('<entry>', { URL, entry: entry! }))
  await expectLeakFound(project)
})
