// Bundles each entry point, so that importing the plugin reads one file, then emits the type declarations.
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const require = createRequire(import.meta.url)

rmSync('dist', { recursive: true, force: true })
await build({
  entryPoints: ['src/index.ts', 'src/runtime-shim/index.ts', 'src/cli/bin.ts'],
  outbase: 'src',
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  plugins: [bundleCordis()],
})
execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '--emitDeclarationOnly', '--noCheck', '--stripInternal'], { stdio: 'inherit' })

/** Puts the reference runtime, with its licences, into the chunk that the shim loads on demand. */
function bundleCordis() {
  const notices = ['@deepseek-ai/cordis', '@deepseek-ai/cosmokit'].map(name => {
    const manifest = require.resolve(`${name}/package.json`)
    return `${name} ${require(manifest).version}\n\n${readFileSync(join(dirname(manifest), 'LICENSE'), 'utf8')}`
  })
  return {
    name: 'bundle-cordis',
    setup({ onLoad, onResolve }) {
      onResolve({ filter: /^@deepseek-ai\// }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }))
      onLoad({ filter: /bundled-cordis\.ts$/ }, ({ path }) => ({
        contents: `/*! This file bundles:\n\n${notices.join('\n')}*/\n${readFileSync(path, 'utf8')}`,
        loader: 'ts',
      }))
    },
  }
}
