import { describe, expect, it } from 'vitest'
import { tooDeepAt } from '../../src/syntax/nesting.js'
import { ParseError, parseSource } from '../../src/syntax/parse.js'

it.each([
  ['a.js', 'export default <p>It\'s {1}</p>'],
  ['a.cjs', 'if (done) return\nwith (a) console.log("\\033[0m", 010)'],
  ['a.js', 'var await = 1\nreturn'],
  ['a.js', '#!/usr/bin/env node\nawait import.meta.ready'],
  ['a.cts', 'import a from "a"\nexport = <T>a'],
  ['A.TSX', 'const a: B = <p />'],
])('accepts %s: %j', (path, text) => {
  expect(parseSource(path, text).program.body.length).toBeGreaterThan(0)
})

it('counts offsets in UTF-16 units after the byte order mark, and drops parentheses', () => {
  const { program, comments } = parseSource('a.js', '\uFEFF/*插件😀*/(a)')
  expect(comments).toEqual([{ type: 'Block', value: '插件😀', start: 0, end: 8 }])
  expect(program.body[0]).toMatchObject({ expression: { type: 'Identifier', start: 9, end: 10 } })
})

it('says where a syntax error is', () => {
  const parse = () => parseSource('a.js', 'import a from "插件"\r\nlet b = ;')
  expect(parse).toThrow(ParseError)
  expect(parse).toThrow(expect.objectContaining({ line: 2, column: 9, message: 'syntax error: Unexpected token' }))
})

describe('nesting', () => {
  it.each([
    ['(', '1', ')'], ['[', '', ']'], ['f({a:', '1', '})'], ['f(function(){', '', '})'], ['x=class{a(){', '', '}}'], ['`${', '1', '}`'],
    ['a=>', '1', ''], ['async(a)=>', '1', ''], ['!', '1', ''], ['new ', 'a', ''], ['await\n', 'a', ''], ['a?b:', '1', ''], ['a=', '1', ''],
    ['a**', '1', ''], ['if(a){}else ', '{}', ''], ['if(a)b,c;\nelse ', '{}', ''], ['if(a)\n', ';', ''], ['do ', ';', 'while(a);'],
    ['', 'a', '.b'], ['', 'a', '\n.b()'], ['', 'a', '()'], ['', 'a', '+b'], ['', 'a', '``'], ['', 'a', '\n+ ""'], ['', 'a', ' as B'],
    ['<a>', '', '</a>'], ['', 'a', '?.b'], ['', 'a', '||a==1'], ['a??=', '1', ''], ['[/]/,"]",', '1', ']'], ['[//]\n', '1', ']'],
  ])('of %j %j %j is refused before it can overflow the stack', (before, middle, after) => {
    const shape = (depth: number) => before.repeat(depth) + middle + after.repeat(depth)
    expect(() => parseSource('a.tsx', shape(100_000))).toThrow('nested too deeply')
    let depth = 30_000
    while (tooDeepAt(shape(depth)) !== undefined) depth = Math.floor(depth * 0.8)
    expect(depth).toBeGreaterThan(200)
    expect(parseSource('a.tsx', shape(depth)).program.type).toBe('Program')
  })

  it('of type arguments is refused', () => {
    expect(() => parseSource('a.ts', `let a: ${'A<B, '.repeat(50_000)}C${'>'.repeat(50_000)}`)).toThrow('nested too deeply')
  })

  it.each([
    ['', 'a = b ? c : d\n', ''], ['', 'if (a) b(); else c();', ''], ['', 'function a(){}', ''], ['a = [', '{ b: c => d }, ', ']'],
    ['switch (a) {', 'case 1:', '}'], ['a = <svg>', '<path d="a" b={c} /><b>it</b>\n', '</svg>'], ['a = `', '([{', '`'],
    ['', 'a = /[(]\\(/ // (\n', ''], ['', 'a = "(" /* { */\n', ''], ['a = `', '${b ? c : d}', '`'],
  ])('is not length: %j %j %j', (before, item, after) => {
    expect(tooDeepAt(before + item.repeat(10_000) + after)).toBeUndefined()
  })
})
