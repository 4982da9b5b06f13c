// Reads an options object as the program would: a later entry overrides an earlier one.
import { isNullish, NONE, type Site, type Value, type Values } from '../package/values.js'
import type { Op } from '../summary/vocabulary.js'

/** How many spreads within spreads are opened. The limit also ends a cycle. */
const MAX_SPREAD_DEPTH = 6

/** Empty where the option is left out, and undefined where that cannot be told. */
export function optionOf(options: Value | undefined, key: string, depth = 0): Values | undefined {
  if (options?.kind !== 'object' || options.site.op.kind !== 'object' || depth > MAX_SPREAD_DEPTH) return undefined
  const { frame: { values }, op: { operands } } = options.site
  const valuesOf = (ops: readonly Op[]): Values => ops.flatMap(({ index }) => values[index]!)
  const [written, spread] = [
    valuesOf(operands.filter(entry => entry.key === key)),
    valuesOf(operands.filter(({ kind }) => kind === 'spread')),
  ]
  const assigned = options.members!.get(key)?.values.filter(value => !written.includes(value)) ?? NONE
  // `Object.assign` may bring anything from an object that is out of sight.
  if (options.inherits?.values.some(source => !spread.includes(source) && optionOf(source, key, depth + 1) === undefined)) return undefined
  const given = optionAmong(options.site, key, depth)
  return assigned.length === 0 ? given : given?.length === 0 ? assigned : undefined
}

function optionAmong({ frame: { values }, op }: Site, key: string, depth: number): Values | undefined {
  for (const entry of op.operands.toReversed()) {
    const given = values[entry.index]!
    if (entry.kind === 'spread') {
      const spread = given.length !== 1 ? undefined : isNullish(given[0]!) ? NONE : optionOf(given[0], key, depth + 1)
      if (spread?.length !== 0) return spread
    } else if (entry.key === key || entry.key === undefined) {
      return entry.key === key && entry.kind === 'entry' && !entry.detail.accessor && given.length > 0 ? given : undefined
    }
  }
  return NONE
}

/** Whether constants are all truthy, or all falsy. None at all stand for a value that is left out. */
export function truthOfConstants(values: Values | undefined): boolean | undefined {
  const truths = new Set(values?.map(value => value.kind === 'constant' ? Boolean(value.value) : undefined) ?? [undefined])
  return truths.size <= 1 ? [...truths, false][0] : undefined
}

export function isOptionSet(options: Values, key: string): boolean | undefined {
  return truthOfConstants(optionOf(options.length === 1 ? options[0] : undefined, key))
}

/** For an option that is on unless it is given. */
export function isTurnedOff(options: Values, key: string): boolean {
  return options.length === 1 && !!optionOf(options[0], key)?.length && isOptionSet(options, key) === false
}

/** For a listener's options, where a boolean stands for `key`. */
export function isFlagSet(options: Values | undefined, key: string): boolean | undefined {
  if (!options) return false
  return options.length > 0 ? truthOfConstants(options) ?? isOptionSet(options, key) : undefined
}
