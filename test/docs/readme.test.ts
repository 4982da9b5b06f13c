import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { rules } from '../../src/rules/index.js'
import { codeIn } from '../package/recipes.js'

const ROOT = join(import.meta.dirname, '../..')
const LEVELS = {
  'README.md': { error: 'error', warn: 'warning', strict: 'off' },
  'README.zh-CN.md': { error: '错误', warn: '警告', strict: '关闭' },
}

it.each(Object.entries(LEVELS))('%s lists every rule at its level, and links only to pages that exist', (name, levels) => {
  const text = readFileSync(join(ROOT, name), 'utf8')
  const listed = [...text.matchAll(/\]\(docs\/rules\/([a-z-]+)\.md\).*\| (\S+) \|$/gm)].map(([, rule, level]) => [rule, level])
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(Object.entries(rules).map(([rule, { meta }]) => [rule, levels[meta.docs.level]])))
  expect([...text.matchAll(/\]\(([^)#]+)/g)].map(([, target]) => target).filter(target => !existsSync(join(ROOT, target)))).toEqual([])
})

// Other tests run the recipes of the English one.
it('gives the same recipes in both languages', () => {
  const recipesIn = (page: string): string[] => codeIn(page).filter(code => /\n|^(?:npm|pnpm|yarn) /.test(code)).map(code => code.replace(/ +# .*/g, ''))
  expect(recipesIn('README.zh-CN.md')).toEqual(recipesIn('README.md'))
})

it('has no page or message that lets a package manager download cordis-lint, a name that is not ours', () => {
  const inFolders = ['docs', 'src', 'examples'].flatMap(folder =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).filter(file => /\.(?:md|ts|json)$/.test(file)).map(file => join(folder, file)))
  const downloads = /\b(?:npx|bunx|pnpx|dlx|npm exec)(?! --no -- )(?: -\S+)* cordis-lint/
  expect([...Object.keys(LEVELS), ...inFolders].filter(file => downloads.test(readFileSync(join(ROOT, file), 'utf8')))).toEqual([])
})
