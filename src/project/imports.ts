import { familyOf, packageNameOf } from '../cordis/packages.js'

const MODULE_SPECIFIER = /\b(?:from|import|require|module)\s*(?:\(\s*)?['"]([^'"\s]+)['"]/g

/** What a source text imports, requires or augments, in code or in JSDoc. */
export function moduleSpecifiersIn(text: string): string[] {
  return Array.from(text.matchAll(MODULE_SPECIFIER), match => match[1]!)
}

/** The packages among `specifiers` that only Cordis code imports. */
export function cordisPackagesAmong(specifiers: readonly string[]): string[] {
  return [...new Set(specifiers.map(packageNameOf))].filter(name => familyOf(name) !== undefined)
}
