import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { lintProof, proofConfig } from '../../src/cli/commands/lint-proof.js'
import { rules } from '../../src/rules/index.js'
import { proofs, run } from '../../src/runtime-shim/index.js'
import { ROOT, runtimeAt } from '../runtime-shim/runtimes.js'

const PAGES = join(ROOT, 'docs/rules')
const reference = runtimeAt('4.0.4')

function codeBlocks(page: string): { tag: string, code: string }[] {
  return Array.from(page.matchAll(/^```ts ?(\w*)\n([\s\S]*?)^```$/gm), ([, tag, code]) => ({ tag: tag!, code: code! }))
}

it('has a page for every rule, and for nothing else', () => {
  expect(readdirSync(PAGES).sort()).toEqual(['README', ...Object.keys(rules)].map(name => `${name}.md`).sort())
})

it('has no stale page (run `npm run docs`)', () => {
  const { status, stderr } = spawnSync(process.execPath, ['scripts/docs.js', '--check'], { cwd: ROOT, encoding: 'utf8' })
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
})

describe.each(Object.keys(rules))('%s.md', rule => {
  const page = (): string => readFileSync(join(PAGES, `${rule}.md`), 'utf8')

  it('shows wrong code that this rule reports, and right code that no rule does', () => {
    const config = proofConfig(Object.keys(rules), reference, Object.assign({}, ...proofs[rule]!.map(({ services }) => services)))
    const blocks = codeBlocks(page())
    expect(blocks.map(({ tag }) => tag)).toEqual(expect.arrayContaining(['wrong', 'right']))
    let prelude = ''
    for (const { tag, code } of blocks) {
      expect(['prelude', 'wrong', 'right'], code).toContain(tag)
      if (tag === 'prelude') prelude = code
      else expect(new Set(lintProof(prelude + code, config).map(({ ruleId }) => ruleId)), code).toEqual(new Set(tag === 'wrong' ? [`cordis/${rule}`] : []))
    }
  })

  it('links only to files that exist', () => {
    const targets = Array.from(page().matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g), match => match[1]!)
    expect(targets.filter(target => !existsSync(join(PAGES, target)))).toEqual([])
  })
})

it('gives the trace that docs/runtime-shim.md says its example gives', async () => {
  const page = readFileSync(join(ROOT, 'docs/runtime-shim.md'), 'utf8')
  const source = /const source = `([^`]+)`/.exec(page)![1]!
  expect(page).toContain(`// ${await run(reference, source)}\n`)
})
