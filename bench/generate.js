import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const CORDIS = fileURLToPath(new URL('../node_modules/@deepseek-ai/cordis', import.meta.url))

/** Writes a typed project in which every third file, from the first, is a plugin. A section is about 20 lines. */
export function generateProject(root, { files, sections = 8 }) {
  return writeProject(root, Object.fromEntries(times(files, file => {
    const ids = times(sections, section => file * sections + section)
    return [`file${file}.ts`, file % 3 === 0 ? plugin(ids) : ids.map(plainSection).join('')]
  })))
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index))
}

/** A typed package with Cordis installed, and these files in `src`. */
export function writeProject(root, sources) {
  mkdirSync(join(root, 'src'), { recursive: true })
  mkdirSync(join(root, 'node_modules/@deepseek-ai'), { recursive: true })
  symlinkSync(CORDIS, join(root, 'node_modules/@deepseek-ai/cordis'), 'junction')
  writeFileSync(join(root, 'package.json'), JSON.stringify({ name: 'bench', type: 'module', main: `src/${Object.keys(sources)[0]}`, dependencies: { '@deepseek-ai/cordis': '^4.0.4' } }))
  writeFileSync(join(root, 'tsconfig.json'), JSON.stringify({ compilerOptions: { strict: true, target: 'es2023', module: 'nodenext', types: [] }, include: ['src'] }))
  for (const [name, text] of Object.entries(sources)) writeFileSync(join(root, 'src', name), text)
  return { root, paths: ['src'] }
}

// All sections share one `apply` and one `ctx`, which is the hard case for an analysis that follows references.
function plugin(ids) {
  return `import type { Context } from '@deepseek-ai/cordis'

declare module '@deepseek-ai/cordis' {
  interface Events { 'job/done'(id: string): void }
}

export function apply(ctx: Context) {${ids.map(pluginSection).join('')}}
`
}

/** One in ten has a mistake, so that reporting and fixes are part of the cost. */
function pluginSection(id) {
  return `
  const jobs${id} = new Map<string, Promise<void>>()
  const timer${id} = setInterval(() => ctx.emit('job/done', 'job${id}'), 1000)
  ctx.effect(() => () => clearInterval(timer${id}))
  ctx.on('job/done', job => {
    if (jobs${id}.has(job)) jobs${id}.delete(job)
  })
  async function drain${id}() {
    await Promise.allSettled([...jobs${id}.values()])
    jobs${id}.clear()
  }
  ctx.effect(function* () {
    const worker = ctx.plugin((inner: Context) => {
      inner.on('job/done', job => {
        jobs${id}.set(job, Promise.resolve())
      })
    })
    yield ${id % 10 === 0 ? '() => worker.dispose()' : 'worker.dispose'}
    yield drain${id}
  })
`
}

function plainSection(id) {
  return `
export interface Entry${id} {
  key: string
  weight: number
}

export async function total${id}(load: (key: string) => Promise<Entry${id}[]>, keys: string[]) {
  const sums = new Map<string, number>()
  for (const key of keys) {
    const entries = await load(key.trim().toLowerCase())
    const weights = entries.filter(entry => entry.weight > ${id}).map(entry => entry.weight)
    if (weights.length === 0) continue
    sums.set(key, weights.reduce((sum, weight) => sum + weight, 0))
  }
  return [...sums]
    .sort(([, a], [, b]) => b - a)
    .map(([key, sum]) => key.padEnd(20) + sum.toFixed(2))
    .join(', ')
}
`
}
