import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { rules } from '../../src/rules/index.js'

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
