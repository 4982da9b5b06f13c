import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { cases, type Case } from '../rules/cases.js'
import { lint, projectOfCases, rewritesOf } from '../rules/linting.js'
import { applyEdits, comments, parse, renamings, valuesIn, wrappings, type Edit } from './disguises.js'

const seed = Number(process.env.PROPERTY_SEED ?? 1)
const numRuns = Number(process.env.PROPERTY_RUNS ?? 40)

const root = projectOfCases({ installed: false })
const samples = fc.constantFrom(...cases)
/** A third of the cases, and another third for another seed. */
const shareOf = (all: Case[]) => all.filter((_, index) => (index + seed) % 5 === 0)
const verdictOf = (path: string, source: string) => lint(root, path, source).map(({ ruleId, message }) => ruleId ?? message).sort()

describe('a verdict stays the same', () => {
  const DISGUISES: Record<string, { editsOf(source: string): Edit[][], needsTypeScript?: boolean }> = {
    'other variable names': { editsOf: renamings },
    'parentheses': { editsOf: source => wrappings(source, '(', ')') },
    'as': { editsOf: source => wrappings(source, '((', ') as any)'), needsTypeScript: true },
    '!': { editsOf: source => wrappings(source, '(', ')!'), needsTypeScript: true },
    'comments': { editsOf: comments },
  }

  it.each(Object.entries(DISGUISES))('with %s', (_, { editsOf, needsTypeScript }) => {
    const check = ({ path: written, source }: Case, isChosen: () => boolean) => {
      const path = needsTypeScript ? written.replace(/\.c?js$/, '.ts') : written
      const edits = editsOf(source).filter(isChosen)
      // Of two wrappings that start together, only one is made.
      const disguised = applyEdits(source, [...new Map(edits.map(edit => [edit[0].at, edit])).values()].flat())
      expect(verdictOf(path, disguised), `${path}\n${disguised}`).toEqual(verdictOf(path, source))
    }
    for (const sample of shareOf(cases)) check(sample, () => true)
    fc.assert(fc.property(samples, fc.infiniteStream(fc.boolean()), (sample, choices) => check(sample, () => choices.next().value)), { seed, numRuns })
  })

  it('with CRLF, which every fix and suggestion keeps', () => {
    for (const { path, source } of cases.filter(({ ranges }) => ranges.length > 0)) {
      const [lf, crlf] = [source, source.replaceAll('\n', '\r\n')].map(text => lint(root, path, text).map(message => [message.ruleId!, ...rewritesOf(text, message)]))
      expect(crlf, path).toEqual(lf.map(report => report.map(text => text.replaceAll('\n', '\r\n'))))
    }
  })
})

describe('no rule throws or hangs', () => {
  const PRELUDE = 'var p = q, q = p, ring = ring.next, self = { self, get loop() { return this.loop } }; function again(x) { return again(again(x)) } '
    + 'function* twice() { yield* twice(); yield* twice() } class Knot extends Knot {} var list = [list, , ...list];\n'
  const ODD = ['p', 'ring', 'self.self', 'self.loop', 'again', 'again(ctx)', 'twice', 'twice()', 'Knot', 'new Knot(ctx)', 'list', '[, ...list]', '({ ...p })', 'ctx', 'this', 'null', 'apply']
  const fragments = cases.flatMap(({ source }) => valuesIn(parse(source)).map(({ node }) => `(${source.slice(...node.range)})`))

  it('on mutated cases, and no rewrite of one fails to parse', () => {
    const replacement = fc.oneof(fc.constantFrom(...ODD), fc.nat(fragments.length - 1).map(index => fragments[index]))
    let parsed = 0
    fc.assert(fc.property(samples, fc.array(fc.tuple(fc.nat(), replacement, fc.boolean()), { minLength: 1, maxLength: 3 }), ({ path, source }, mutations) => {
      const values = valuesIn(parse(source))
      if (values.length === 0) return
      const edits = mutations.map(([index, text, spreads]): Edit => {
        const { node, guard } = values[index % values.length]
        return { at: node.range[0], end: node.range[1], text: (spreads && node.role === 'arguments' ? '...' : guard) + text }
      }).filter((edit, index, all) => all.slice(0, index).every(other => other.end <= edit.at || edit.end <= other.at))
      const mutated = PRELUDE + applyEdits(source, edits)
      const messages = lint(root, path, mutated)
      if (messages.some(({ fatal }) => fatal)) return
      parsed++
      for (const output of messages.flatMap(message => rewritesOf(mutated, message))) expect(lint(root, path, output).filter(({ fatal }) => fatal), output).toEqual([])
    }), { seed, numRuns: numRuns * 6, endOnFailure: true })
    expect(parsed).toBeGreaterThan(numRuns * 4)
  })

  const chain = (length: number, link: (index: number) => string) => Array.from({ length }, (_, index) => link(index)).join('\n')
  const DEEP = {
    aliases: `const a0 = ctx\n${chain(3000, i => `const a${i + 1} = a${i}`)}\na3000.effect(() => a3000.tools)`,
    members: `ctx${'.root'.repeat(400)}.on('tick', ctx${'.a'.repeat(400)})`,
    promises: `ctx.effect(() => () => { go()${'.then(go)'.repeat(300)} })`,
    helpers: `${chain(1500, i => `function f${i}(c) { return f${i + 1}(c) }`)}\nfunction f1500(c) { return c.webServer.register({}) }\nctx.effect(() => f0(ctx))`,
    diamonds: `const d0 = ctx.on('a', go)\n${chain(80, i => `const d${i + 1} = go ? d${i} : d${i}`)}\nctx.effect(function* () { yield () => d80(); yield d80 })`,
    arrays: `const l0 = [go]\n${chain(80, i => `const l${i + 1} = [...l${i}, ...l${i}]`)}\nctx.effect(() => () => l80.forEach(each => each()))\nctx.inject(l80, () => ctx.tools)`,
    lists: `const l0 = ['llm']\n${chain(80, i => `const l${i + 1} = [...l${i}, ...l${i}]`)}\nctx.inject(l80, inner => { inner.tools })`,
    generators: `function* g0() { yield go }\n${chain(80, i => `function* g${i + 1}() { yield* g${i}(); yield* g${i}() }`)}\nctx.effect(g80)`,
    plugins: `${'ctx.inject([], ctx => {\n'.repeat(100)}ctx.tools${' })'.repeat(100)}`,
  }

  it.each(Object.entries(DEEP))('on a long chain of %s, and the rest of the file is still judged', (_, body) => {
    const source = `export function apply(ctx, go) {\n${body}\nsetInterval(go, 1)\n}`
    expect(verdictOf(cases[0].path.replace(/\.ts$/, '.js'), source)).toContain('cordis/no-unowned-resource')
  })
})
