import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as parser from '@typescript-eslint/parser'
import { Linter } from 'eslint'
import { expect, it } from 'vitest'
import { lookUp } from '../../src/analysis/syntax/bindings.js'
import { modelOf } from '../../src/analysis/file-model.js'
import { cases } from '../rules/cases.js'
import { ROOT } from '../rules/linting.js'

const ODDITIES = `
import a, * as b from 'a'
import { c, d as e } from 'c'
export { c as d, e }
export { a } from 'a'
label: for (var i = 0, [j = i, ...k] = []; ; i++) { for (i of k) continue label; for (const i in b) j ||= i }
function twin(twin, { a, [c]: e = a, ...rest }) { { let a = rest; ({ a, twin = a } = e) } switch (a) { case 1: let c = 1; default: c } }
try { var hoisted = class Own extends b.Own { static { var a; a = Own } a = a; [c]() {} } } catch ({ message: c }) { hoisted = c }
const named = function again() { return again(named, { named, again: 1 }) }, View = () => <View a={a}><b.Item /><div /></View>
namespace Space { export const a = 1; enum Kind { a, b = e } }
class Box<T> { constructor(private a: T, readonly c = a) { (a as unknown) = c! } }
`

const sourcesIn = (directory: string) => readdirSync(join(ROOT, directory)).filter(name => /(?<!\.d)\.[jt]s$/.test(name))
  .map(name => [join(directory, name), readFileSync(join(ROOT, directory, name), 'utf8')])

const isOnlyAMention = node => !!node && (/^(?:TS(?:Type|Interface|ClassImplements)|JSXClosing)/.test(node.type) || isOnlyAMention(node.parent))

it('resolves every name as the scope analysis of typescript-eslint does', () => {
  const sources = [
    ['oddities.tsx', ODDITIES],
    ...cases.map(({ path, source }) => [path, source]),
    ...['node_modules/@deepseek-ai/cordis/src', 'node_modules/eslint/lib/linter'].flatMap(sourcesIn),
  ]
  let compared = 0
  const compare = {
    create: context => ({
      Program() {
        const file = modelOf(context)
        const references = context.sourceCode.scopeManager.scopes.flatMap(scope => scope.references)
        for (const reference of references.filter(({ identifier }) => !isOnlyAMention(identifier))) {
          const { identifier, resolved } = reference
          const variable = lookUp(file, identifier.name, identifier)
          const where = `${context.filename}:${identifier.loc.start.line} ${identifier.name}`
          expect(variable?.definitions.map(({ name }) => name.range) ?? [undefined], where).toContainEqual(resolved?.defs[0]?.name.range)
          // A default value is not counted as a write of its parameter.
          if (!variable || variable.definitions.some(({ name, isParameter }) => isParameter && name === identifier)) continue
          expect([variable.reads.includes(identifier), variable.writes.includes(identifier)], where).toEqual([reference.isRead(), reference.isWrite()])
          compared++
        }
        const known = new Set(references.map(({ identifier }) => identifier))
        const invented = references.flatMap(({ identifier }) => lookUp(file, identifier.name, identifier)?.reads ?? []).filter(read => !known.has(read) && !isOnlyAMention(read))
        expect(invented.map(({ name, loc }) => `${context.filename}:${loc.start.line} ${name}`)).toEqual([])
      },
    }),
  }
  for (const [path, source] of sources) {
    const config = { files: ['**/*.{js,cjs,ts,tsx}'], languageOptions: { parser }, linterOptions: { noInlineConfig: true }, plugins: { test: { rules: { compare } } }, rules: { 'test/compare': 'error' } }
    expect(new Linter().verify(source, config as Linter.Config, path.replaceAll('/', '-')).filter(({ fatal }) => fatal)).toEqual([])
  }
  expect(compared).toBeGreaterThan(5000)
})
