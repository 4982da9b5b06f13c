import ts from 'typescript'
import { sourcesOf } from '../../src/runtime-shim/proof.js'
import { proofs } from '../../src/runtime-shim/proofs/index.js'

const scenarios = Object.entries(proofs).flatMap(([rule, proof]) => proof.map((scenario, index) => ({ name: `${rule}-${index}`, scenario })))

export const SETTINGS = { cordis: { services: Object.assign({}, ...scenarios.map(({ scenario }) => scenario.services)) } }

const toJavaScript = (source: string): string =>
  ts.transpileModule(source, { compilerOptions: { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext } }).outputText

/** oxlint counts in bytes and ESLint in UTF-16 units, so these shift every position differently in the two. */
const asSavedOnWindows = (source: string): string => `\uFEFF// 插件 🎉\n${source}`.replaceAll('\n', '\r\n')

const FORMS: Record<string, (source: string) => string> = {
  'plugin.ts': source => source,
  'plugin.js': toJavaScript,
  '插件 [1].ts': asSavedOnWindows,
}

// The hosts differ most in how they parse, and find the scopes of, what is not an ES module.
export const SCRIPTS = {
  'commonjs/index.cjs': `module.exports = {
  apply(ctx) {
    process.on('SIGINT', () => {})
    ctx.effect(function* () {
      const panel = ctx.plugin(() => {})
      yield /* first */ () => panel.dispose()
      yield async () => {}
    })
  },
}
`,
  'browser/client.js': `window.__ModuleLoader__.load({
  id: 'panel',
  factory() {
    function apply(ctx) {
      window.addEventListener('resize', () => ctx.emit('panel/resize'))
    }
    return { apply }
  },
})
`,
  'jsx/client.tsx': `export function apply(ctx: any) {
  setInterval(() => console.log(<b>标题</b>), 1000)
}
`,
  'jsdoc/index.js': `/** @param {import('@deepseek-ai/cordis').Context} app */
export async function unload(app, child) {
  await app.registry.delete(child)
}
`,
}

/** Every proof's wrong and right code, with the forms taking turns. Each has its own package, as rules read a file's neighbours. */
export function samples(): Record<string, string> {
  const files: Record<string, string> = {}
  const add = (path: string, text: string, dependency = '@deepseek-ai/cordis'): void => {
    files[path] = text
    files[path.replace(/[^/]+$/, 'package.json')] = JSON.stringify({ dependencies: { [dependency]: dependency === 'koishi' ? '^4.18.0' : '^4.0.4' } })
  }
  for (const [index, { name, scenario }] of scenarios.entries()) {
    const { wrong, right } = sourcesOf(scenario, 4)
    const [file, form] = Object.entries(FORMS)[index % Object.keys(FORMS).length]
    add(`samples/${name}/wrong/${file}`, form(wrong))
    add(`samples/${name}/right/plugin.ts`, right)
    add(`samples/${name}/koishi/plugin.js`, toJavaScript(wrong), 'koishi')
  }
  for (const [path, text] of Object.entries(SCRIPTS)) add(`samples/${path}`, text)
  return files
}
