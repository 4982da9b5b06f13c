// Bundles each entry point, so that importing the plugin reads few files, then emits the type declarations.
import { execFileSync } from 'node:child_process'
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const require = createRequire(import.meta.url)
const { bin, dependencies, exports } = require('../package.json')

const PUBLIC = [...Object.values(exports).flatMap(entry => entry.default ?? []), ...Object.values(bin)]
/** Started by their paths, as a process or a thread. */
const STARTED = ['main', 'watchdog', 'resolve-hook'].map(name => `src/reload/child/${name}.ts`).filter(existsSync)

rmSync('dist', { recursive: true, force: true })
const { metafile } = await build({
  entryPoints: [...PUBLIC.map(path => path.replace('dist/', 'src/').replace(/js$/, 'ts')), ...STARTED],
  outbase: 'src',
  outdir: 'dist',
  bundle: true,
  splitting: true,
  // Any other package is bundled. An installed Cordis would be taken for the user's, and npm would put a part of an
  // installed typescript-eslint beside the user's TypeScript 7, on which it crashes.
  external: Object.keys(dependencies),
  // As Node resolves them: esbuild would add the condition `module`.
  conditions: [],
  banner: { js: 'import { createRequire as makeRequire } from "node:module";\nconst require = makeRequire(import.meta.url);' },
  platform: 'node',
  format: 'esm',
  target: 'node20',
  metafile: true,
  plugins: [bundleOxcWrapper()],
})
for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
  const packages = new Set(Object.keys(inputs).flatMap(path => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
  if (packages.size > 0) appendFileSync(file, `/*! This file bundles:\n\n${[...packages].map(noticeOf).join('\n\n')}\n*/\n`)
}
execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '--emitDeclarationOnly', '--noCheck', '--stripInternal'], { stdio: 'inherit' })

/**
 * oxc-parser is loaded on first use, by `require`. Under Yarn's Plug'n'Play, that fails for an ES module which imports another.
 * So its JavaScript is bundled, and still finds the native binary from the installed package, whose version is exact.
 */
function bundleOxcWrapper() {
  const rewrite = (path, from, to) => {
    const text = readFileSync(path, 'utf8')
    if (!text.includes(from)) throw new Error(`${path} no longer has ${from}`)
    return { contents: text.replaceAll(from, to), loader: 'ts' }
  }
  return {
    name: 'bundle-oxc-wrapper',
    setup({ onLoad, onResolve }) {
      onLoad({ filter: /src.syntax.parse\.ts$/ }, ({ path }) => rewrite(path, 'createRequire(import.meta.url)(', 'require('))
      onResolve({ filter: /^oxc-parser$/ }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }))
      onLoad({ filter: /oxc-parser.src-js.bindings\.js$/ }, ({ path }) =>
        rewrite(path, 'createRequire(import.meta.url)', 'createRequire(createRequire(import.meta.url).resolve("oxc-parser"))'))
    },
  }
}

/** Some packages name their licence without shipping its text. */
function noticeOf(directory) {
  const { name, version, license, author = '' } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))
  const file = readdirSync(directory).find(name => /^licen[cs]e/i.test(name))
  const text = file ? readFileSync(join(directory, file), 'utf8') : `${license} licence. ${author.name ?? author}`
  return `${name} ${version}\n\n${text.trim().replaceAll('*/', '* /')}`
}
