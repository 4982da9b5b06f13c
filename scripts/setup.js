// Installs the development dependencies on a fresh clone, so that one command is enough to test or measure.
import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'

const root = new URL('..', import.meta.url)

// npm writes this file last, so an interrupted install counts as none.
if (!existsSync(new URL('node_modules/.package-lock.json', root))) {
  execSync('npm ci --include=dev --no-audit --no-fund', { cwd: root, stdio: 'inherit' })
}
