// Projects that grow in one way. Each has a mistake, so that every run does the work of a report.
import { generateProject, times, writeProject } from './generate.js'

const IMPORT = 'import type { Context } from \'@deepseek-ai/cordis\'\n'
const LEAK = '  setInterval(() => ctx.emit(\'tick\'), 1000)\n'

export const TIDY_PLUGIN = `export function apply(ctx) {
  ctx.effect(() => {
    const timer = setInterval(() => {}, 1000)
    return () => clearInterval(timer)
  })
}
`

const leaking = name => `${IMPORT}export function ${name}(ctx: Context) {\n${LEAK}}\n`

/** Plugins that know nothing of each other. */
export function separateFiles(root, files) {
  return writeProject(root, Object.fromEntries(times(files, file => [`file${file}.ts`, leaking('apply')])))
}

/** One plugin that calls a helper in each file. */
export function importedFiles(root, files) {
  const imports = times(files, file => `import { start${file} } from './file${file}.js'\n`).join('')
  const index = `${IMPORT}${imports}export function apply(ctx: Context) {\n${times(files, file => `  start${file}(ctx)\n`).join('')}}\n`
  return writeProject(root, { 'index.ts': index, ...Object.fromEntries(times(files, file => [`file${file}.ts`, leaking(`start${file}`)])) })
}

function assignments(root, count) {
  const body = times(count * 5, index => `  if (mode === ${index}) stop = ctx.on('tick', () => ${index})\n`).join('')
  return writeProject(root, { 'index.ts': `${IMPORT}export function apply(ctx: Context, mode: number) {\n  let stop\n${body}  ctx.effect(() => stop)\n${LEAK}}\n` })
}

function calls(root, depth) {
  const steps = times(depth, index => `function step${index}(ctx: Context) { ${index + 1 < depth ? `step${index + 1}(ctx)` : LEAK} }\n`).join('')
  return writeProject(root, { 'index.ts': `${IMPORT}export function apply(ctx: Context) {\n  step0(ctx)\n${LEAK}}\n${steps}` })
}

export const SHAPES = {
  'files': (root, files) => generateProject(root, { files }),
  'files with a report': importedFiles,
  'file length': (root, size) => generateProject(root, { files: 1, sections: Math.ceil(size / 2) }),
  'assignments': assignments,
  'depth of calls': calls,
}
