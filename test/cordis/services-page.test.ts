import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { describe, expect, it } from 'vitest'
import { PUBLISHED_SERVICES, PUBLISHED_VERSION } from '../../src/cordis/published.js'
import {
  DSH_DUPLICATE_ERRORS, DSH_EXACT_DISPOSERS, DSH_OBJECT_RESULTS, DSH_REGISTRATIONS, DSH_ROOT_MEMBERS, DSH_SERVICES, DSH_VERSION,
} from '../../src/cordis/services.js'
import { WATERFALLS } from '../../src/cordis/waterfalls.js'
import { parseSettings } from '../../src/project/settings.js'
import { mount, providedServices } from './dsh.js'
import { PROBES } from './probes.js'

const file = fileURLToPath(new URL('../../docs/services.md', import.meta.url))
const page = readFileSync(file, 'utf8')

const code = (text: string) => `\`${text}\``
const row = (cells: string[]) => `| ${cells.join(' | ')} |`
const codeList = (names: Iterable<string>) => [...names].sort().map(code).join(', ')

function methodTable(binding: string, heading: string, cell: (path: string) => string): string {
  const paths = [...DSH_REGISTRATIONS.keys()].filter(path => DSH_REGISTRATIONS.get(path) === binding).sort()
  const rows = paths.map(path => row([code(path), cell(path), PROBES.some(probe => probe.path === path) ? 'run' : 'read']))
  return [row(['Method', heading, 'Checked']), '|---|---|---|', ...rows].join('\n')
}

async function serviceLists(): Promise<string> {
  const roots = [await mount('host'), await mount('browser')]
  const mounted = new Set(roots.flatMap(providedServices))
  await Promise.all(roots.map(root => root.fiber.dispose()))
  const basisOf = (name: string) => mounted.has(name) ? 'Run' : PUBLISHED_SERVICES.includes(name) ? 'Derived' : 'Read'
  const line = (basis: string) => `- **${basis}:** ${codeList([...DSH_SERVICES].filter(name => basisOf(name) === basis))}`
  return ['Run', 'Derived', 'Read'].map(line).join('\n')
}

function waterfallTable(): string {
  const rows = [...WATERFALLS].sort(([a], [b]) => a < b ? -1 : 1)
    .map(([event, { nextAt, isSync, result }]) => row([code(event), nextAt.map(index => index + 1).join(' or '), result, isSync ? 'yes' : 'no']))
  return [row(['Event', '`next` is parameter', 'Result', 'Used at once']), '|---|---|---|---|', ...rows].join('\n')
}

describe('docs/services.md', () => {
  it('lists the table (refresh it with --update)', async () => {
    const lists: Record<string, string> = {
      untied: methodTable('untied', 'After a leak, the next load throws', path => {
        const error = DSH_DUPLICATE_ERRORS.get(path)
        return error ? code(error) : 'nothing'
      }),
      tied: methodTable('tied', 'Exact', path => DSH_EXACT_DISPOSERS.has(path) ? 'yes' : 'no'),
      services: await serviceLists(),
      objects: codeList(DSH_OBJECT_RESULTS),
      root: codeList(DSH_ROOT_MEMBERS),
      waterfalls: waterfallTable(),
      published: `The derived entries come from ${code('@deepseek-ai/dsh')} ${PUBLISHED_VERSION}.`,
    }
    let fresh = page
    for (const [name, list] of Object.entries(lists)) {
      const block = new RegExp(`<!-- ${name} -->.*<!-- /${name} -->`, 's')
      expect(page).toMatch(block)
      fresh = fresh.replace(block, () => `<!-- ${name} -->\n${list}\n<!-- /${name} -->`)
    }
    await expect(fresh).toMatchFileSnapshot(file)
  })

  it('names the versions that were read and run', () => {
    const { devDependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'))
    expect(page).toContain(`dsh ${DSH_VERSION.version} `)
    expect(page).toContain(code(DSH_VERSION.commit.slice(0, 7)))
    expect(page).toContain(`published ${devDependencies['@deepseek-ai/dsh-tools']} packages`)
    expect(page).toContain(`${code('@deepseek-ai/cordis')} ${devDependencies['@deepseek-ai/cordis']}`)
  })

  it('shows settings that the linter accepts', () => {
    const example = JSON.parse(/```json\n(.*?)```/s.exec(page)![1]!)
    const { services, registrations } = parseSettings(example.settings.cordis)
    expect([...services]).toEqual(['routes', 'metrics'])
    expect(Object.fromEntries(registrations)).toEqual({ 'routes.add': 'untied', 'routes.hooks.subscribe': 'untied', 'routes.mount': 'tied' })
  })
})
