// Gives a helper of the file the context that it lacks, as one more parameter.
import { lifetimeAt } from '../model/contexts.js'
import type { Site } from '../package/values.js'
import { callOf } from '../summary/ops.js'
import type { Fn, Invocation, Op } from '../summary/vocabulary.js'
import type { Node, NodeOf } from '../syntax/ast.js'
import { contextNamedAt, lifetimeContextAt } from './contexts.js'
import type { Fix, Fixer } from './edits.js'
import type { OpenFile } from './open-file.js'

/** A name for a context, and what it takes to have that name. */
export interface Owner {
  name: string
  /** A sentence, or nothing. */
  advice: string
  prepare: (fixer: Fixer) => Fix[]
}

type Caller = [call: NodeOf<'CallExpression'>, context: string]

/** Undefined unless the file does nothing with the function but call it, with all of its arguments. */
function callsOfHelper({ parent, parameters }: Fn, self: Op): Invocation[] | undefined {
  const variable = parent && self.user?.kind === 'write' ? self.user.detail : undefined
  if (!variable || variable.isExported || variable.type || variable.writes.length > 1) return undefined
  if (parameters.some(({ op, isOptional }) => isOptional || op.kind === 'rest')) return undefined
  const calls = variable.reads.map(callOf)
  const isPlain = (call: Invocation | undefined): call is Invocation =>
    call?.operands.length === parameters.length && call.operands.every(({ kind }) => kind !== 'spread')
  return calls.every(isPlain) ? calls : undefined
}

function appendTo(file: OpenFile, fixer: Fixer, items: Node[], close: number, text: string): Fix {
  const before = file.sourceCode.getTokenBefore(file.sourceCode.getTokenByRangeStart(close)!)!
  return fixer.insertTextAfter(before, items.length === 0 ? text : before.value === ',' ? ` ${text},` : `, ${text}`)
}

/** How a caller declares its context, if the helper can say the same. */
function annotationFor(file: OpenFile, helper: Node, callers: Caller[]): string | undefined {
  const types = callers.map(([call, name]) => file.lookUp(name, call)?.identifiers[0]?.typeAnnotation?.typeAnnotation)
  const written = types.find(type => type?.type === 'TSTypeReference' && file.lookUp(file.textOf(type), helper))
  const outer = file.lookUp('ctx', helper)?.identifiers[0]?.typeAnnotation?.typeAnnotation
  const type = written ?? (types.every(each => !each) && outer && /^\w*Context$/.test(file.textOf(outer)) ? outer : undefined)
  return type && `: ${file.textOf(type)}`
}

export function passContext(file: OpenFile, { frame }: Site): Owner | undefined {
  const { fn, closure } = frame
  const helper = file.nodeAt(fn, 'FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression')
  const calls = closure && helper && callsOfHelper(fn, closure.site.op)
  if (!calls?.length || /\barguments\b/.test(file.textOf(helper!))) return undefined
  // Its overloads would have to change too.
  if ((file.lookUp(fn.name ?? '', helper!)?.defs.length ?? 0) > 1) return undefined
  const close = file.sourceCode.getTokenBefore(helper!.returnType ?? helper!.body, ({ value }) => value !== '=>')!
  const callers = calls.flatMap((op): Caller[] => {
    const [call, context] = [file.nodeAt(op, 'CallExpression'), contextNamedAt(file, op, site => lifetimeAt(file.link, site, undefined))]
    return call && context ? [[call, context.text]] : []
  })
  if (close.value !== ')' || callers.length < calls.length) return undefined
  const annotation = file.isTypeScript ? annotationFor(file, helper!, callers) : ''
  if (annotation === undefined) return undefined
  const name = /\bctx\b/.test(file.textOf(helper!)) || file.lookUp('ctx', helper!) ? file.claimName('owner') : 'ctx'
  return {
    name,
    advice: `Pass the plugin's context to \`${fn.name}\`${name === 'ctx' ? '' : `, as \`${name}\``}. `,
    prepare: fixer => [
      appendTo(file, fixer, helper!.params, close.range[0], name + annotation),
      ...callers.map(([call, context]) => appendTo(file, fixer, call.arguments, call.range[1] - 1, context)),
    ],
  }
}

/** The context for an effect that must end when the code at a site is unloaded: one in scope, else one that is passed in. */
export function ownerAt(file: OpenFile, site: Site, owner: Parameters<typeof lifetimeContextAt>[2]): Owner | undefined {
  const name = lifetimeContextAt(file, site, owner)
  return name === undefined ? passContext(file, site) : { name, advice: '', prepare: () => [] }
}
