import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { MEASUREMENTS } from './measurements.js'

const NAMES = Object.keys(MEASUREMENTS)

export const HELP = `Usage: npm run bench -- [options] [checkout [path ...]]

  checkout        The project to lint (default: a generated one)
  path            Folders or files in it; * stands for one whole name (default: .)
  --only <names>  Some of ${NAMES.join(',')}
  --rounds <n>    Runs of each command, of which the best counts (default: 3)
  --files <n>     Size of the generated project, and of the base for scaling (default: 200)`

export function parseOptions(args) {
  const { values, positionals: [root, ...patterns] } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      only: { type: 'string', default: NAMES.join(',') },
      rounds: { type: 'string', default: '3' },
      files: { type: 'string', default: '200' },
      help: { type: 'boolean', short: 'h' },
    },
  })
  const only = values.only.split(',')
  const unknown = only.find(name => !NAMES.includes(name))
  if (unknown !== undefined) throw new Error(`There is no measurement "${unknown}". Choose from ${NAMES.join(', ')}.`)
  return {
    help: values.help,
    checkout: root && checkoutAt(root, patterns),
    only,
    rounds: positive(values, 'rounds'),
    files: positive(values, 'files'),
  }
}

function positive(values, name) {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} must be a whole number above 0, but it is "${values[name]}".`)
  return Number(values[name])
}

function checkoutAt(path, patterns) {
  // npm runs scripts in the package's root, but the path is relative to where the command was typed.
  const root = resolve(process.env.INIT_CWD ?? '.', path)
  if (!existsSync(root)) throw new Error(`${root} does not exist.`)
  return { root: realpathSync(root), paths: patterns.length > 0 ? patterns.flatMap(pattern => expand(root, pattern)) : ['.'] }
}

/** Expanded here, since each linter has its own idea of a glob and all must get the same files. */
function expand(root, pattern) {
  const children = path => statSync(join(root, path)).isDirectory()
    ? readdirSync(join(root, path)).filter(name => name !== 'node_modules' && !name.startsWith('.'))
    : []
  let paths = ['.']
  for (const segment of pattern.split('/')) {
    paths = paths
      .flatMap(path => (segment === '*' ? children(path) : [segment]).map(name => join(path, name)))
      .filter(path => existsSync(join(root, path)))
  }
  if (paths.length === 0) throw new Error(`Nothing in ${root} matches ${pattern}.`)
  return paths
}
