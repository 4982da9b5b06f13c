// Lints one file again and again with a changed text, as an editor does, and prints the median time in milliseconds.
import { readFileSync } from 'node:fs'
import { ESLint } from 'eslint'
import cordis from 'eslint-plugin-cordis'
import tseslint from 'typescript-eslint'

const EDITS = 21

const filePath = process.argv[2]
const text = readFileSync(filePath, 'utf8')
const overrideConfig = [cordis.configs.recommended, { files: ['**/*.ts'], languageOptions: { parser: tseslint.parser } }]
const eslint = new ESLint({ overrideConfigFile: true, overrideConfig })
const times = []
for (let edit = 0; edit < EDITS; edit++) {
  const start = performance.now()
  const [{ errorCount, fatalErrorCount }] = await eslint.lintText(`${text}export const edit = ${edit}\n`, { filePath })
  times.push(performance.now() - start)
  if (errorCount === 0 || fatalErrorCount > 0) {
    console.error(`The mistake in ${filePath} was not reported.`)
    process.exit(2)
  }
}
console.log(times.sort((a, b) => a - b)[EDITS >> 1])
