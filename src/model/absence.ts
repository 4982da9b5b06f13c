// What the expressions around a service's look-up come to while the service is missing.
import type { Site } from '../package/values.js'
import { rootOf, storedBefore } from '../summary/ops.js'
import type { Constant, Op } from '../summary/vocabulary.js'
import { beside, constantAt, platformCalleeAt, sourceOf } from './sites.js'

/** `undefined` where the value cannot be told. Of a `rough` one, only the truth is known. */
export type Absent = { value: Constant, isRough?: boolean } | undefined

export const MISSING: Absent = { value: undefined }

/** A plugin's second parameter, or what a helper makes of nothing but that. */
function isConfiguration(site: Site): boolean {
  const { frame, op } = sourceOf(site)
  if (op.kind === 'parameter') return op.detail === 1 && frame.callers.every(({ how }) => how === 'mount')
  const given = op.kind === 'call' && op.operands.length === 1 ? sourceOf({ frame, op: op.operands[0]! }) : undefined
  return given?.op.kind === 'parameter' && isConfiguration(given)
}

/** Whether it is a member of the configuration, or the negation of one. */
export function isOption(site: Site): boolean {
  const { op } = site
  if (op.kind === 'compute') return op.key === '!' && isOption(beside(site, op.operands[0]!))
  return op.kind === 'get' && isConfiguration(beside(site, storedBefore(op.subject) ?? rootOf(op)))
}

function afterChoice(user: Site, operand: Op, absent: NonNullable<Absent>): Absent {
  const { key, operands: [left, right] } = user.op
  if (key === '?:') {
    // `isUsable(found) ? found : undefined`
    const other = constantAt(beside(user, operand === left ? right! : left!))
    return other && !other.value && !absent.value ? { value: other.value, isRough: other.value !== absent.value } : undefined
  }
  const decides = key === '&&' ? !absent.value : key === '||' ? !!absent.value : !absent.isRough && absent.value != null
  if (operand === left) return decides ? absent : absent.isRough ? undefined : constantAt(beside(user, right!))
  // In `config.wake && !service`, the service decides for everyone who has turned the option on.
  const counts = decides || isOption(beside(user, left!))
  return counts && (key === '&&' || key === '||') ? { value: absent.value, isRough: true } : undefined
}

function afterOperator(user: Site, operand: Op, { value, isRough }: NonNullable<Absent>): Absent {
  const { key, operands } = user.op
  if (key === '!') return { value: !value }
  if (isRough) return undefined
  if (key === 'typeof') return { value: typeof value }
  if (key === 'instanceof') return { value: false }
  const other = /^[!=]==?$/.test(key!) ? constantAt(beside(user, operands.find(each => each !== operand)!)) : undefined
  return other && { value: (key!.length === 2 ? value == other.value : value === other.value) === key!.startsWith('=') }
}

/** The value of `user`, given that of one of its operands. */
export function absentAfter(user: Site, operand: Op, absent: Absent): Absent {
  const { op } = user
  if (!absent) return undefined
  if (op.kind === 'either') return afterChoice(user, operand, absent)
  if (op.kind === 'compute') return afterOperator(user, operand, absent)
  if (op.kind === 'await') return absent
  if (op.subject === operand) return absent.value == null ? MISSING : undefined
  return platformCalleeAt(user) === 'Boolean' ? { value: !!absent.value } : undefined
}
