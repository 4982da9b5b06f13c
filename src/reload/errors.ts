// Turns what a plugin throws into a finding, or into the reason why there can be no verdict.
import { inspect } from 'node:util'
import { MADE_UP } from './services/placeholder.js'
import { DuplicateError } from './services/stand-ins.js'
import type { Scope } from './watch/origins.js'

/** Errors that Cordis or Node raise whatever a service answers, each with the rule that explains it. */
const KNOWN_ERRORS: readonly [RegExp, string | undefined][] = [
  [/cannot get property .* without inject/, 'require-inject'],
  [/cannot set property .* without provide/, 'require-provide'],
  [/Invalid effect/, 'valid-effect-result'],
  [/(?:on|in) inactive context/, 'no-late-acquisition'],
  [/private member .* from an object|private member .* to an object|Receiver must be an instance/, 'no-private-in-service'],
  [/_hooks.* is not a function|\(intermediate value\)\S* is not a function/, 'prepend-internal-update'],
  [/EADDRINUSE/, 'no-unowned-resource'],
  [/^ReferenceError/, undefined],
]

const MAX_LENGTH = 300

/** One line, for anything that can be thrown. */
export function describeError(reason: unknown): string {
  const isError = reason instanceof Object && 'message' in reason && typeof reason.message === 'string'
  const text = isError ? `${(reason as Error).name ?? 'Error'}: ${reason.message as string}` : inspect(reason, { depth: 1 })
  const line = text.replace(/\s+/g, ' ').trim().replace(/\.$/, '')
  return line.length > MAX_LENGTH ? `${line.slice(0, MAX_LENGTH)}…` : line
}

export function ruleOf(reason: unknown, { cleanup, run, load }: Scope): string | undefined {
  const text = describeError(reason)
  const known = KNOWN_ERRORS.find(([pattern]) => pattern.test(text))?.[1]
  if (known) return known
  if (cleanup) return 'no-throwing-cleanup'
  if (load > 1 && (reason instanceof DuplicateError || /duplicate|already (?:been )?registered/i.test(text))) return 'no-discarded-disposer'
  return run?.isOver ? 'no-undrained-work' : undefined
}

/**
 * The made-up value that may have caused an error. A stand-in answers alike each time,
 * so it is not to blame for what goes wrong only at a later load, or only after unload.
 */
export function standInBehind(reason: unknown, scope: Scope, madeUp: ReadonlyMap<Scope, string>): string | undefined {
  const text = describeError(reason)
  if (reason instanceof DuplicateError || KNOWN_ERRORS.some(([pattern]) => pattern.test(text))) return undefined
  if (text.includes(MADE_UP)) return /[\w$]+/.exec(text.slice(text.indexOf(MADE_UP) + MADE_UP.length))?.[0]
  if (scope.load > 1) return undefined
  // A value may be missing because a stand-in never called back. Otherwise only the cleanup's own calls count.
  if (scope.cleanup && !/^TypeError.*(?:undefined|null|not a function)/.test(text)) return madeUp.get(scope)
  if (scope.run?.isOver && !scope.cleanup) return undefined
  return madeUp.get(scope) ?? [...madeUp].findLast(([other]) => other.owner === scope.owner && other.load === scope.load)?.[1]
}
