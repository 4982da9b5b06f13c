// Reads an options object as the program would: a later entry overrides an earlier one.
import { NONE, type Value, type Values } from '../package/values.js'
import { onlyOf } from './sites.js'

/** How many spreads within spreads are opened. The limit also ends a cycle. */
const MAX_SPREAD_DEPTH = 6

/** Empty where the option is left out, and undefined where that cannot be told. */
export function optionOf(options: Value | undefined, key: string, depth = 0): Values | undefined {
  if (options?.kind !== 'object' || options.site.op.kind !== 'object' || depth > MAX_SPREAD_DEPTH) return undefined
  const { frame: { values }, op: { operands } } = options.site
  const written = operands.filter(entry => entry.key === key).flatMap(({ index }) => values[index]!)
  // It is assigned to as well.
  if (options.members!.get(key)?.values.some(value => !written.includes(value))) return undefined
  for (const entry of operands.toReversed()) {
    if (entry.kind === 'spread') {
      const spread = values[entry.index]!.length === 1 ? optionOf(onlyOf(values[entry.index]), key, depth + 1) : undefined
      if (spread?.length !== 0) return spread
    } else if (entry.key === key || entry.key === undefined) {
      const isPlain = entry.key === key && entry.kind === 'entry' && !entry.detail.accessor && values[entry.index]!.length > 0
      return isPlain ? values[entry.index] : undefined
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

/** For a listener's options, where a boolean stands for `key`. */
export function isFlagSet(options: Values | undefined, key: string): boolean | undefined {
  if (!options) return false
  return options.length > 0 ? truthOfConstants(options) ?? isOptionSet(options, key) : undefined
}
