// What the expressions around a service's look-up come to while the service is missing.
import type { Site } from '../package/values.js'
import { rootOf } from '../summary/ops.js'
import type { Constant, Op } from '../summary/vocabulary.js'
import { beside, constantAt, platformCalleeAt, sourceOf } from './sites.js'

/** `undefined` where the value cannot be told. Of a `rough` one, only the truth is known. */
export type Absent = { value: Constant, isRough?: boolean } | undefined

export const MISSING: Absent = { value: undefined }

/** Whether it is a member of the configuration that a plugin is given, or the negation of one. */
function isOption(site: Site): boolean {
  const { op } = site
  if (op.kind === 'compute') return op.key === '!' && isOption(beside(site, op.operands[0]!))
  const root = op.kind === 'get' ? sourceOf(beside(site, rootOf(op))) : undefined
  return root?.op.kind === 'parameter' && root.op.detail === 1 && root.frame.callers.every(({ how }) => how === 'mount')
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
