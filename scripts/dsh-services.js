// Writes src/cordis/published.ts from a published dsh. Takes a version or tag to download, or `--from FOLDER` where one is installed.
// None of dsh's code runs.
import { execSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { tsImport } from 'tsx/esm/api'
import { derive } from './dsh/derive.js'
import { render } from './dsh/render.js'

const DSH = '@deepseek-ai/dsh'
const TABLE = new URL('../src/cordis/published.ts', import.meta.url)
const INSTALL = 'npm install --legacy-peer-deps --ignore-scripts --no-audit --no-fund --omit=optional --loglevel=error'

/** npm takes many minutes to resolve dsh's peers itself, and several services are declared only in those. So they are added in rounds. */
function install(dependencies, folder) {
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies }))
  try {
    execSync(INSTALL, { cwd: folder, stdio: 'inherit' })
  } catch {
    throw new Error(`npm could not install ${DSH}@${dependencies[DSH]}.`)
  }
  const missing = missingPeers(folder).filter(([name]) => !(name in dependencies))
  if (missing.length > 0) install({ ...dependencies, ...Object.fromEntries(missing) }, folder)
}

function missingPeers(folder) {
  const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'))
  return Object.values(packages)
    .flatMap(({ peerDependencies = {} }) => Object.entries(peerDependencies))
    .filter(([name]) => name.startsWith('@deepseek-ai/') && !(`node_modules/${name}` in packages))
}

async function update(folder, out) {
  const manifest = join(folder, 'node_modules', DSH, 'package.json')
  if (!existsSync(manifest)) throw new Error(`${DSH} is not installed in ${folder}.`)
  const { version } = JSON.parse(readFileSync(manifest, 'utf8'))
  const facts = derive(join(folder, 'node_modules', '@deepseek-ai'))
  if (facts.services.length === 0) throw new Error(`Found no service in ${DSH} ${version}.`)
  // Plugins for older releases are still linted, so a name is never dropped.
  const { PUBLISHED_SERVICES, PUBLISHED_ROOT_MEMBERS, PUBLISHED_CLASSES } = await tsImport(TABLE.href, import.meta.url)
  const services = [...PUBLISHED_SERVICES, ...facts.services]
  const classes = [...PUBLISHED_CLASSES, ...facts.classes]
  writeFileSync(out, render({ ...facts, version, services, classes, rootMembers: [...PUBLISHED_ROOT_MEMBERS, ...facts.rootMembers] }))
  console.log(`Wrote ${out} from dsh ${version}. Read the diff, then run: npx vitest run test/cordis --update`)
}

const scratch = mkdtempSync(join(tmpdir(), 'dsh-services-'))
try {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { from: { type: 'string' }, out: { type: 'string' } } })
  if (!values.from) install({ [DSH]: positionals[0] ?? 'latest' }, scratch)
  await update(resolve(values.from ?? scratch), values.out ?? fileURLToPath(TABLE))
} catch (error) {
  console.error(`${error.message} The table is unchanged.`)
  process.exitCode = 1
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
