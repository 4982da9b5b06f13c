import { spawn, type ChildProcess } from 'node:child_process'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import type { TSESTree } from '@typescript-eslint/utils'

const require = createRequire(import.meta.url)

/** The tree crosses the pipe as the JSON that the binding makes, so that it is built only once. */
const SERVER = String.raw`
  const { parseSync } = require(process.argv[1])
  const isDirective = ({ value }) => /^\s*(?:es|ox)lint/.test(value) && value.includes('cordis/')
  process.on('message', ({ path, text, options, wantsTree }) => {
    const { errors, comments, program } = parseSync(path, text, options)
    if (errors.length > 0) process.send({ valid: false })
    else process.send({ valid: true, json: wantsTree && !comments.some(isDirective) ? program : undefined })
  })`

interface Answer {
  valid: boolean
  json?: string
}

/**
 * Oxc's parser, which is several times faster than TypeScript's. It has a process of its own because deep nesting
 * overflows its native stack. When it crashes, or is not installed, it just gives no answer.
 */
export interface NativeParser {
  /** True only if the text is known to parse. */
  accepts: (path: string, text: string) => Promise<boolean>
  /** A tree without locations, tokens or comments. There is none for a text with a comment that configures these rules. */
  treeOf: (path: string, text: string) => Promise<(() => TSESTree.Program) | undefined>
  close: () => void
}

export function createNativeParser(): NativeParser {
  let child: ChildProcess | undefined
  const waiting: ((answer?: Answer) => void)[] = []
  let isUnusable = false

  function start(): ChildProcess {
    const args = ['--eval', SERVER, require.resolve('oxc-parser/src-js/bindings')]
    // A core dump must not land in the project.
    const started = spawn(process.execPath, args, {
      cwd: tmpdir(),
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    })
    let hasAnswered = false
    const stopped = (): void => {
      if (child !== started) return
      child = undefined
      // Without a binding for this platform, each new process would die in the same way.
      isUnusable = !hasAnswered
      for (const settle of waiting.splice(0)) settle()
    }
    return started.on('error', stopped).on('exit', stopped).on('message', (answer: Answer) => {
      hasAnswered = true
      if (child === started) waiting.shift()?.(answer)
    })
  }

  function ask(path: string, text: string, wantsTree: boolean): Promise<Answer | undefined> {
    // As in typescript-eslint, JavaScript may hold JSX and gets the same kind of tree as TypeScript.
    const options = { lang: /\.[cm]?js$/i.test(path) ? 'jsx' : undefined, astType: 'ts', range: true, preserveParens: false }
    return new Promise(resolve => {
      if (isUnusable) return resolve(undefined)
      try {
        (child ??= start()).send({ path, text: text.replace(/^\uFEFF/, ''), options, wantsTree })
        waiting.push(resolve)
      } catch {
        isUnusable = true
        resolve(undefined)
      }
    })
  }

  return {
    accepts: async (path, text) => (await ask(path, text, false))?.valid ?? false,
    async treeOf(path, text) {
      const json = (await ask(path, text, true))?.json
      if (json === undefined) return undefined
      const { jsonParseAst } = require('oxc-parser/src-js/wrap') as { jsonParseAst: (json: string) => TSESTree.Program }
      // Built only when needed: a tree that waits its turn survives collections, and then stays long after its use.
      return () => jsonParseAst(json)
    },
    close: () => void child?.kill(),
  }
}
