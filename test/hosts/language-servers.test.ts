import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { recipe } from '../package/recipes.js'
import { CHECKOUT, scratch, writeFiles } from '../package/shell.js'
import { Editor } from './editor.js'
import { link, OXLINTS } from './install.js'

const WRAPPER = '() => scope.rawDispose()'
// The comment stands before the mistake on its line, so a range counted in bytes or code points would be off.
const WRAPPED = `import { createScope } from '@deepseek-ai/dsh-scope'

export function apply(ctx) {
  ctx.effect(function* () {
    const scope = createScope(ctx, {})
    /* 清理 🎉 */ yield ${WRAPPER}
    yield async () => {}
  })
}
`
const EXACT = WRAPPED.replace(WRAPPER, 'scope.rawDispose')
const ROUTE = 'ctx.webServer.register({ path: \'/status\' })'
const DISCARDED = `export const inject = ['webServer']\n\nexport function apply(ctx) {\n  ${ROUTE}\n}\n`
const LEGACY = 'export function apply(ctx) {\n  ctx.on(\'dispose\', () => {})\n}\n'
const POLLING = `import { startPolling } from './poller.js'

export function apply(ctx) {
  const stop = startPolling()
  ctx.effect(() => stop)
}
`
const POLLER = 'export function startPolling() {\n  const timer = setInterval(() => {}, 1000)\n  return () => clearInterval(timer)\n}\n'

/** The server has no defaults of its own: every client sends these. */
const ESLINT_SETTINGS = {
  validate: 'on',
  run: 'onType',
  nodePath: null,
  experimental: {},
  problems: { shortenToSingleLine: false },
  rulesCustomizations: [],
  codeActionOnSave: { enable: false, mode: 'all' },
  codeAction: { disableRuleComment: { enable: true, location: 'separateLine' }, showDocumentation: { enable: true } },
}

const ESLINT_SERVER = join(CHECKOUT, 'node_modules/vscode-langservers-extracted/bin/vscode-eslint-language-server')
const SERVERS = [
  { name: 'the ESLint server', args: [ESLINT_SERVER, '--stdio'], settings: ESLINT_SETTINGS, onSave: 'source.fixAll.eslint' },
  ...OXLINTS.map(({ version, bin }) => ({ name: `oxlint ${version} --lsp`, args: [bin, '--lsp'], settings: {}, onSave: 'source.fixAll.oxc' })),
]

describe.for(SERVERS)('$name', ({ args, settings, onSave }) => {
  const project = scratch()
  let editor: Editor

  beforeAll(async () => {
    writeFiles(project, {
      'package.json': { type: 'module', dsh: {} },
      'eslint.config.mjs': recipe('// eslint.config.mjs'),
      '.oxlintrc.json': recipe('"extends"'),
      'wrapped.js': WRAPPED,
      'exact.ts': EXACT,
      'discarded.js': DISCARDED,
      'moving/package.json': { dependencies: { koishi: '^4.18.0' } },
      'moving/index.js': LEGACY,
      'siblings/package.json': { type: 'module', dsh: {} },
      'siblings/index.js': POLLING,
      'siblings/poller.js': POLLER,
    })
    for (const name of ['eslint', 'eslint-plugin-cordis']) link(project, name)
    editor = new Editor(project, args, settings)
    await editor.start()
    // oxlint 1.76 answers "no problems" until it has loaded the plugin.
    await editor.open('wrapped.js')
    await vi.waitUntil(async () => (await editor.diagnostics()).length > 0, { timeout: 60_000 })
  })

  afterAll(() => editor.stop())

  async function squiggles(): Promise<string[]> {
    return (await editor.diagnostics()).map(({ code, message, range }) => `${code?.replace(/\((.*)\)/, '/$1') ?? message}: ${editor.textIn(range)}`)
  }

  const afterKeystroke = (): Promise<string[]> => editor.type(`${editor.text}\n`).then(squiggles)

  async function applyFirstQuickFix(): Promise<void> {
    const [diagnostic] = await editor.diagnostics()
    const [action] = await editor.quickFixes(diagnostic!)
    await editor.apply(action!)
  }

  test('underlines the wrapper and nothing more', async () => {
    await editor.open('wrapped.js')
    expect(await squiggles()).toEqual([`cordis/no-wrapped-raw-dispose: ${WRAPPER}`])
  })

  test('applies a fix as a quick fix', async () => {
    await editor.open('wrapped.js')
    await applyFirstQuickFix()
    await expect.poll(() => editor.text, { timeout: 30_000 }).toBe(EXACT)
    expect(await squiggles()).toEqual([])
  })

  test('applies a suggestion as a quick fix', async () => {
    await editor.open('discarded.js')
    await applyFirstQuickFix()
    await expect.poll(() => editor.text, { timeout: 30_000 }).toContain(`ctx.effect(() => ${ROUTE})`)
    expect(await squiggles()).toEqual([])
  })

  test('applies fixes on save, and leaves suggestions', async () => {
    const withRead = (text: string): string => text.replace('apply(ctx) {\n', '$&  console.log(ctx.tools)\n')
    await editor.open('wrapped.js')
    await editor.type(withRead(WRAPPED))
    expect(await squiggles()).toHaveLength(2)
    await editor.fixAll(onSave)
    expect(editor.text).toBe(withRead(EXACT))
  })

  test('follows edits that are not saved', async () => {
    await editor.open('exact.ts')
    expect(await squiggles()).toEqual([])
    await editor.type(`\n\n${WRAPPED}`)
    expect(await squiggles()).toEqual([`cordis/no-wrapped-raw-dispose: ${WRAPPER}`])
    expect(readFileSync(join(project, 'exact.ts'), 'utf8')).toBe(EXACT)
    await editor.type(EXACT)
    expect(await squiggles()).toEqual([])
  })

  test('sees a change of package.json without a restart', async () => {
    await editor.open('moving/index.js')
    expect(await squiggles()).toEqual([])
    writeFiles(project, { 'moving/package.json': { dependencies: { '@deepseek-ai/cordis': '^4.0.4' } } })
    await expect.poll(afterKeystroke, { timeout: 30_000, interval: 200 }).toEqual([expect.stringMatching(/^cordis\/no-legacy-lifecycle: /)])
  })

  test('follows the saved edits of a sibling file', async () => {
    const expectAfterSaving = (text: string, expected: unknown[]): Promise<void> => {
      writeFiles(project, { 'siblings/index.js': text })
      return expect.poll(afterKeystroke, { timeout: 10_000, interval: 200 }).toEqual(expected)
    }
    await editor.open('siblings/poller.js')
    expect(await squiggles()).toEqual([])
    await expectAfterSaving(POLLING.replace('  ctx.effect(() => stop)\n', ''), [expect.stringMatching(/^cordis\/no-unowned-resource: setInterval/)])
    await expectAfterSaving(POLLING, [])
  })
})
