// Writes the generated parts of docs/rules: examples and versions by running the proofs, headers by eslint-doc-generator.
// With --check it writes nothing, and exits 1 if a page is stale.
import { spawnSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { drawTimeline, loadRuntime, proofs, prove } from '../dist/runtime-shim/index.js'

const GENERATED = /(?<=<!-- begin generated from the proof -->\n)[\s\S]*?(?=<!-- end generated from the proof -->)/
const CORDIS = /^(?:@deepseek-ai\/)?cordis$|^npm:(?:@deepseek-ai\/)?cordis@/
const CELLS = { real: '**fault**', harmless: 'harmless', unsupported: 'n/a', unavoidable: 'no remedy' }

const check = process.argv.includes('--check')
const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
const specifiers = Object.keys(devDependencies).filter(name => CORDIS.test(name) || CORDIS.test(devDependencies[name]))
const runtimes = await Promise.all(specifiers.map(specifier => loadRuntime(specifier)))
runtimes.sort((a, b) => a.version.localeCompare(b.version, 'en', { numeric: true }))
const reference = await loadRuntime('@deepseek-ai/cordis')

for (const [rule, proof] of Object.entries(proofs)) {
  const path = `docs/rules/${rule}.md`
  const page = readFileSync(path, 'utf8')
  if (!GENERATED.test(page)) throw new Error(`${path} has no markers for the generated part.`)
  const section = await sectionFor(proof)
  const fresh = page.replace(GENERATED, () => `\n${section}\n\n`)
  if (fresh === page) continue
  if (check) {
    console.error(`${path} is stale: run \`npm run docs\`.`)
    process.exitCode = 1
  } else {
    writeFileSync(path, fresh)
  }
}

const headers = spawnSync(process.execPath, ['node_modules/eslint-doc-generator/dist/bin/eslint-doc-generator.js', ...check ? ['--check'] : []], { stdio: 'inherit' })
if (headers.status !== 0) process.exitCode = 1

async function sectionFor(proof) {
  const examples = []
  const rows = []
  for (const scenario of proof) {
    const example = exampleFor(scenario, await prove(scenario, reference))
    // Only the first example is open, so that the page stays short.
    const summary = scenario.title.replace(/`(.*?)`/g, '<code>$1</code>')
    examples.push(examples.length === 0 ? `### ${scenario.title}\n\n${example}` : `<details>\n<summary>${summary}</summary>\n\n${example}\n\n</details>`)
    const cells = []
    for (const runtime of runtimes) cells.push(CELLS[(await prove(scenario, runtime)).verdict])
    rows.push([scenario.title, ...cells])
  }
  const head = ['', ...runtimes.map(({ version }) => version.replace('4.0.0-', ''))]
  return [
    '[The glossary](../glossary.md) explains Fiber, effect, disposer and adoption.',
    '## Examples',
    `The timelines are runs on \`${reference.name}\` ${reference.version} ([how to read them](README.md#reading-a-page)).`,
    ...examples,
    '## Affected versions',
    'Koishi runs on 3.18.1, and dsh on 4.0.1 or later ([what the cells mean](README.md#reading-a-page)).',
    [head, head.map(() => '---'), ...rows].map(cells => `| ${cells.join(' | ')} |`).join('\n'),
  ].join('\n\n')
}

function exampleFor({ services, prelude, wrong, right, fault }, outcome) {
  return [
    services ? `With \`settings.cordis.services\` set to \`${JSON.stringify(services)}\`, both examples start with:` : 'Both examples start with:',
    fenced('ts prelude', prelude),
    `**Wrong.** ${fault}`,
    fenced('ts wrong', wrong),
    fenced('text', timelineOf(outcome.wrong)),
    '**Right.**',
    fenced('ts right', right),
    fenced('text', timelineOf(outcome.right)),
  ].join('\n\n')
}

function timelineOf(trace) {
  // The engine words this error, and its wording differs between Node versions.
  return drawTimeline(trace).replace(/✗ .* is not a function/, '✗ … is not a function')
}

function fenced(info, text) {
  return `\`\`\`${info}\n${text}\n\`\`\``
}
