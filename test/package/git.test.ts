import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { test } from 'vitest'
import { expectLeakFound, plainProject } from './project.js'
import { must, scratch } from './shell.js'
import { commitAll, copySource } from './source.js'

const root = scratch()

test('installed from a git URL with npm, cordis-lint finds a mistake in plain JavaScript', { timeout: 300_000 }, async () => {
  const repository = await copySource(join(root, 'repository'))
  await commitAll(repository)
  const project = plainProject(join(root, 'project'))
  await must(project, 'npm', 'install', '--save-dev', `git+${pathToFileURL(repository).href}`)
  await expectLeakFound(project)
})
