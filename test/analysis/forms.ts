// Refactorings that keep a plugin's state somewhere else, and change nothing that it does.
import { applyEdits, parse, type Edit } from './disguises.js'
import { isFunction, isInside, replace, usesItsPlace, type Move } from './moves.js'

function applyOf({ ast }: ReturnType<typeof parse>) {
  const statement = ast.body.find(({ declaration }) => declaration?.type === 'FunctionDeclaration' && declaration.id?.name === 'apply')
  return statement?.type === 'ExportNamedDeclaration' ? statement.declaration : undefined
}

/** Turns the variables at the top of a function into members of `holder`. */
function toMembers(parsed: ReturnType<typeof parse>, fn, holder: string, isChosen: () => boolean): Edit[] {
  return fn.body.body.flatMap(statement => {
    const [{ id, init } = {}, ...others] = statement.declarations ?? []
    // A member has neither a type nor a function's name.
    if (!/^(?:let|const)$/.test(statement.kind) || id.type !== 'Identifier' || others.length > 0 || id.typeAnnotation || isFunction(init)) return []
    const uses = parsed.scopeManager.getDeclaredVariables(statement)[0].references.filter(use => !use.init).map(use => use.identifier)
    if (uses.some(use => /^(?:TS|JSX)/.test(use.parent.type)) || !isChosen()) return []
    const member = `${holder}.${id.name}`
    return [
      { at: statement.range[0], end: id.range[1], text: init ? `;${member}` : `;${member} = undefined` },
      ...uses.map(use => replace(use, use.parent.shorthand ? `${id.name}: ${member}` : member)),
    ]
  })
}

export const keepInRecord: Move = (source, isChosen) => {
  const parsed = parse(source)
  const fn = applyOf(parsed)
  const edits = fn ? toMembers(parsed, fn, 'kept', isChosen) : []
  const start = fn?.body.range[0] + 1
  return { source: edits.length > 0 ? applyEdits(source, [{ at: start, end: start, text: 'const kept = {};' }, ...edits]) : source }
}

/** `apply` becomes the constructor of a class, and its variables become fields. */
export const makeClass: Move = (source, isChosen) => {
  const parsed = parse(source)
  const fn = applyOf(parsed)
  if (!fn || fn.async || fn.generator || fn.returnType || usesItsPlace(parsed, fn) || /\bdefault\b|\bapply\b[^]*\bapply\b/.test(source)) return { source }
  const functions = parsed.nodes.filter(node => isFunction(node) && node !== fn && isInside(node, fn))
  const returnsValue = parsed.nodes.some(node => node.type === 'ReturnStatement' && node.argument && isInside(node, fn)
    && !functions.some(inner => isInside(node, inner)))
  const inject = parsed.ast.body.find(({ declaration }) => declaration?.declarations?.[0].id.name === 'inject')
  if (returnsValue || /export \{[^}]*\binject\b/.test(source) || (inject && inject.range[0] > fn.range[0])) return { source }
  const edits = [
    ...inject ? [{ at: inject.range[0], end: inject.range[0] + 'export'.length, text: '' }] : [],
    { at: fn.parent.range[0], end: fn.id.range[1], text: `export default class { static inject = ${inject ? 'inject' : '[]'}; constructor` },
    { at: fn.body.range[0] + 1, end: fn.body.range[0] + 1, text: 'const plugin = this;' },
    ...toMembers(parsed, fn, 'plugin', isChosen),
    { at: fn.range[1], end: fn.range[1], text: '}' },
  ]
  return { source: applyEdits(source, edits) }
}
