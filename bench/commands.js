// The commands that are measured. Their config files go to the scratch folder: a checkout is only read.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const pathOf = file => fileURLToPath(new URL(`../${file}`, import.meta.url))
const urlOf = specifier => JSON.stringify(import.meta.resolve(specifier))

function write(scratch, name, text) {
  writeFileSync(join(scratch, name), text)
  return join(scratch, name)
}

function workDone(files, reports) {
  if (!(files > 0)) throw new Error('it linted no file')
  return { work: `${files} files, ${reports} reports` }
}

function readEslintJson(output) {
  const results = JSON.parse(output)
  const broken = results.find(result => result.fatalErrorCount > 0)
  if (broken) throw new Error(`${broken.filePath}: ${broken.messages[0].message}`)
  const reports = results.flatMap(({ filePath, messages }) => messages.map(({ line, column, ruleId }) => `${filePath}:${line}:${column} ${ruleId}`))
  return { ...workDone(results.length, reports.length), reports }
}

/** Both runs load both plugins, so that they differ in the enabled rules alone. */
export function typedEslint(rules, { project, scratch }) {
  const levels = { 'recommended': 'cordis.configs.recommended.rules', 'await-thenable': '{ "@typescript-eslint/await-thenable": "error" }' }
  const config = write(scratch, `eslint.${rules}.mjs`, `
    import cordis from ${urlOf('eslint-plugin-cordis')}
    import tseslint from ${urlOf('typescript-eslint')}
    export default [{ ignores: ['**/*.{js,mjs,cjs}'] }, {
      files: ['**/*.{ts,tsx,mts,cts}'],
      languageOptions: { parser: tseslint.parser, parserOptions: { projectService: true, tsconfigRootDir: process.cwd() } },
      plugins: { cordis, '@typescript-eslint': tseslint.plugin },
      rules: ${levels[rules]},
    }]`)
  const options = ['--config', config, '--no-inline-config', '--no-error-on-unmatched-pattern', '--format', 'json']
  return {
    name: `ESLint with types, ${rules}`,
    cwd: project.root,
    args: ['--max-old-space-size=8192', pathOf('node_modules/eslint/bin/eslint.js'), ...options, ...project.paths],
    read: readEslintJson,
  }
}

/** oxlint's own rules are off in both runs. */
export function oxlint(rules, { project, scratch }) {
  const chosen = rules === 'recommended'
    ? { extends: [pathOf('dist/oxlint/recommended.json')] }
    : { jsPlugins: [pathOf('bench/visit-calls.js')], rules: { 'baseline/visit-calls': 'error' } }
  const config = write(scratch, `oxlint.${rules}.json`, JSON.stringify({ ...chosen, plugins: [], categories: { correctness: 'off' } }))
  return {
    name: `oxlint, ${rules}`,
    cwd: project.root,
    args: [pathOf('node_modules/oxlint/bin/oxlint'), '--config', config, '--disable-nested-config', '--format', 'json', ...project.paths],
    read(output) {
      const { number_of_files: files, diagnostics } = JSON.parse(output)
      const crash = diagnostics.find(({ code }) => !code)
      if (crash) throw new Error(crash.message)
      return workDone(files, diagnostics.length)
    },
  }
}

export function cordisLint(name, project, ...options) {
  return { name, cwd: project.root, args: [pathOf('dist/cli/bin.js'), '--format', 'json', ...options, ...project.paths], read: readEslintJson }
}

export function relint(name, project) {
  return { name, cwd: project.root, args: [pathOf('bench/relint.js'), 'src/file0.ts'], read: output => ({ seconds: JSON.parse(output) / 1000 }) }
}

/** Timed inside the process, as Node's own start takes longer than a small import. */
export function importOf(specifier) {
  const script = `const start = performance.now(); await import(${urlOf(specifier)}); console.log(performance.now() - start)`
  return {
    name: `import ${specifier}`,
    args: ['--input-type=module', '--eval', script],
    read: output => ({ seconds: JSON.parse(output) / 1000 }),
  }
}
