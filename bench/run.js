// Measures the speed targets as ratios within one run. The method is in docs/performance.md.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { generateProject } from './generate.js'
import { MEASUREMENTS } from './measurements.js'
import { HELP, parseOptions } from './options.js'
import { formatTable } from './table.js'

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'cordis-bench-')))
try {
  const { help, checkout, only, rounds, files } = parseOptions(process.argv.slice(2))
  if (help) {
    console.log(HELP)
  } else {
    const project = checkout ?? generateProject(join(scratch, 'project'), { files })
    console.log(`Project: ${checkout?.root ?? `generated, ${files} files`}`)
    console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, best of ${rounds}\n`)
    const rows = only.flatMap(name => MEASUREMENTS[name]({ project, scratch, rounds, files }))
    console.log(`\n${formatTable(rows)}`)
  }
} catch (error) {
  console.error(error.message)
  process.exitCode = 2
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
