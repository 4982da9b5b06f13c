import * as typescriptEslint from '@typescript-eslint/parser'
import { expect, it } from 'vitest'
import { parseForESLint } from '../../src/cli/run/eslint-tree.js'
import { cases } from '../rules/cases.js'

function placesOf(parser, filePath: string, text: string) {
  const { tokens, comments } = parser.parseForESLint(text, { filePath, sourceType: 'module' }).ast
  return [...tokens, ...comments].map(({ range, loc: { start, end } }) =>
    `${text.slice(...range)} ${range} ${start.line}:${start.column} ${end.line}:${end.column}`)
}

function expectSameTokens(filePath: string, text: string) {
  expect(placesOf({ parseForESLint }, filePath, text)).toEqual(placesOf(typescriptEslint, filePath, text))
}

it.each([
  ['a.ts', 'let a: A<B<C<D>>>= b >>> c >> d >= e; a >>>= 1; a **= f<<T>() => T>(g)! / 2'],
  ['a.ts', 'class A { #b?: 1; c!: "/*"; @d() static async *[e]?() {} f = #b in this }'],
  ['a.js', 'a?.5:b?.[c]??/[/]\\/*/g.test(`a${`${b}}`}/*${{}}`)/1e+3/.5; a ||= -0xFn - --b; a &&= 1_0..toFixed()'],
  ['a.js', 'var 插件𠮷 = "😀", \\u0061b, \\u{61}c\r\n/* a\r b */\u2028a/**/+/**/+b // c\rnull\u00A0+ true'],
  ['a.tsx', 'a = <b.c data-d="\\" e:f={/* g */ 1} {...h}>=it\'s // no &amp; <></><i<T> /></b.c>'],
  ['a.ts', 'type A = `a${B}c` | -1; import b, { type "c" as d } from "e" with { f: "g" }; export * as h from "i"'],
  ['a.js', ''],
])('gives the tokens that typescript-eslint gives for %s: %s', expectSameTokens)

it('gives them for the cases of the rules', () => {
  for (const { path, source } of cases) expectSameTokens(path, source)
})
