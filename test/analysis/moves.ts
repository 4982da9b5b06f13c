// Refactorings that put code somewhere else, and change nothing that it does.
import { applyEdits, parse, type Edit } from './disguises.js'

/** A file after a move, and the new file beside it. */
export interface Moved { source: string, sibling?: string }

type Parsed = ReturnType<typeof parse>
/** `isChosen` is asked once for each thing that could move. `specifier` leads to the new file. */
export type Move = (source: string, isChosen: () => boolean, specifier: string) => Moved

export const isInside = (inner, outer) => outer.range[0] <= inner.range[0] && inner.range[1] <= outer.range[1]
export const replace = ({ range: [at, end] }, text: string): Edit => ({ at, end, text })
export const isFunction = node => /^(?:Arrow)?Function(?:Expression|Declaration)$/.test(node?.type)
const outermost = nodes => nodes.filter(node => !nodes.some(other => other !== node && isInside(node, other)))
const statementOf = node => node.parent.type === 'Program' ? node : statementOf(node.parent)
const isAmong = (node, types: RegExp) => !!node && (types.test(node.type) || isAmong(node.parent, types))

/** The variables that a node uses and does not declare. */
function freeVariablesOf({ scopeManager }: Parsed, node) {
  return scopeManager.scopes.flatMap(({ references }) => references)
    .filter(({ identifier, resolved }) => isInside(identifier, node) && resolved?.defs[0] && !isInside(resolved.defs[0].name, node))
    .map(({ resolved }) => resolved)
}

export function usesItsPlace({ nodes }: Parsed, node): boolean {
  return nodes.some(each => isInside(each, node) && (/^(?:ThisExpression|Super|MetaProperty)$/.test(each.type) || each.name === 'arguments'))
}

/** The top-level statements that a node needs, however indirectly. Undefined where one of them cannot leave its file. */
function needsOf(parsed: Parsed, node) {
  const needs = new Set([node])
  for (const each of needs) {
    for (const { scope, defs, references } of freeVariablesOf(parsed, each)) {
      if (scope.type !== 'module' || defs.length > 1 || references.some(reference => reference.isWrite() && !reference.init)) return undefined
      needs.add(statementOf(defs[0].node))
    }
  }
  const others = [...needs].slice(1)
  return others.some(each => isInside(node, each) || /^(?:ExportDefault|For|If|Block|Try)/.test(each.type)) ? undefined : others
}

/** Moves top-level statements and expressions, with all that they need. */
function moveOut(parsed: Parsed, source: string, candidates, specifier: string): Moved {
  const movable = outermost(candidates.filter(node => needsOf(parsed, node)))
  const all = outermost([...new Set(movable.flatMap(node => [node, ...needsOf(parsed, node)!]))]).sort((a, b) => a.range[0] - b.range[0])
  if (all.length === 0) return { source }
  const [names, lines, edits]: [string[], string[], Edit[]] = [[], [], []]
  for (const node of all.toSorted((a, b) => Number(b.parent.type === 'Program') - Number(a.parent.type === 'Program'))) {
    const declaration = node.declaration ?? node
    const text = source.slice(...declaration.range)
    if (node.type === 'ImportDeclaration') {
      lines.push(text)
    } else if (node.parent.type === 'Program') {
      const declared = parsed.scopeManager.getDeclaredVariables(declaration).filter(({ scope }) => scope.type === 'module').map(({ name }) => name)
      names.push(...declared)
      lines.push(`export ${text}`)
      edits.push(replace(node, node === declaration ? ';' : `export { ${declared.join(', ')} };`))
    } else {
      names.push(`moved${names.length}`)
      lines.push(`export const ${names.at(-1)} = ${text}`)
      edits.push(replace(node, ` ${names.at(-1)} `))
    }
  }
  return { source: `${applyEdits(source, edits)}\nimport { ${names.join(', ')} } from '${specifier}'\n`, sibling: `${lines.join('\n')}\n` }
}

const isOperand = node => ['arguments', 'argument', 'init', 'right', 'elements'].includes(node.role)
  || (node.role === 'value' && node.parent.type === 'Property' && !node.parent.method && node.parent.kind === 'init')

function isConstant(node): boolean {
  if (node?.type === 'ArrayExpression') return node.elements.length > 0 && node.elements.every(isConstant)
  if (node?.type === 'ObjectExpression') return node.properties.length > 0 && node.properties.every(each => !each.computed && isConstant(each.value))
  return node?.type === 'Literal' && !node.regex
}

/** What the top-level declarations hold, by their statement. */
function declarationsOf({ ast }: Parsed, test: (value) => boolean) {
  return ast.body.filter(statement => {
    const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement
    return node && test(node.kind === 'const' && node.declarations.length === 1 ? node.declarations[0].init : node)
  })
}

export const moveFunctions: Move = (source, isChosen, specifier) => {
  const parsed = parse(source)
  const inline = parsed.nodes.filter(node => isFunction(node) && isOperand(node) && !usesItsPlace(parsed, node))
  return moveOut(parsed, source, [...declarationsOf(parsed, isFunction), ...inline].filter(isChosen), specifier)
}

export const moveConstants: Move = (source, isChosen, specifier) => {
  const parsed = parse(source)
  // An object that a variable or a member holds may be changed, and is made anew each time.
  const inline = parsed.nodes.filter(node => isConstant(node) && isOperand(node) && (node.type === 'Literal' || node.role === 'arguments')
    && node.parent.callee?.name !== 'require' && !isAmong(node, /^TS(?:TypeAnnotation|TypeAliasDeclaration|EnumDeclaration)$/))
  return moveOut(parsed, source, [...declarationsOf(parsed, isConstant), ...inline].filter(isChosen), specifier)
}

/** Each function that is only called becomes the method of an object or of a class. */
export const makeMethods: Move = (source, isChosen) => {
  const parsed = parse(source)
  const edits = parsed.scopeManager.scopes.flatMap(({ variables }) => variables).flatMap(({ name, defs, references }, index): Edit[] => {
    const { node, parent } = defs[0] ?? {}
    const [statement, fn] = node?.type === 'FunctionDeclaration' && defs[0].type === 'FunctionName' ? [node, node]
      : parent?.kind === 'const' && parent.declarations.length === 1 && node.id.type === 'Identifier' ? [parent, node.init] : []
    const uses = references.filter(({ init }) => !init).map(({ identifier }) => identifier)
    if (!isFunction(fn) || defs.length > 1 || statement.role !== 'body' || usesItsPlace(parsed, fn)) return []
    if (uses.length === 0 || uses.some(use => use.role !== 'callee' || use.parent.type !== 'CallExpression') || !isChosen()) return []
    // The method must exist wherever the hoisted function did.
    const isHoisted = statement === fn && statement.parent.body.some(each => each.range[0] < fn.range[0] && !/Function|Import/.test((each.declaration ?? each).type))
    const [open, close] = index % 2 ? ['{', '}'] : ['new class {', '}()']
    const parameters = fn.params.map(({ range }) => source.slice(...range)).join(', ')
    const head = `const holder${index} = ${open} ${fn.async ? 'async ' : ''}${fn.generator ? '*' : ''}${name}(${parameters})${fn.returnType ? source.slice(...fn.returnType.range) : ''} `
    if (uses.some(use => isInside(use, fn) && !isInside(use, fn.body)) || (isHoisted && uses.some(use => use.range[0] < fn.range[0]))) return []
    return [
      { at: statement.range[0], end: fn.body.range[0], text: head + (fn.expression ? '{ return (' : '') },
      { at: fn.body.range[1], end: statement.range[1], text: `${fn.expression ? ') }' : ''} ${close};` },
      ...uses.map(use => replace(use, `holder${index}.${name}`)),
    ]
  })
  return { source: applyEdits(source, edits) }
}
