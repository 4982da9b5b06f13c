// Follows written types through aliases, interfaces and the package's imports.
import { CORE_TYPES, type TypeKind } from '../cordis/api.js'
import { familyOf, isCorePackage, packageNameOf, SCOPE_PACKAGE } from '../cordis/packages.js'
import type { FileSummary, Type } from '../summary/vocabulary.js'
import type { Link } from './link.js'
import { mapPerLink } from './per-link.js'

const PLATFORM_CONTEXT = /^(?:\w*AudioContext|\w*RenderingContext\w*)$/

/** An `undefined` among them is a part that cannot be seen. */
type Parts = readonly (Type | undefined)[]

const resolvedIn = mapPerLink<Type, Parts>()
const kindsIn = mapPerLink<Type, TypeKind | null>()

function exportedType(link: Link, file: FileSummary, name: string): Type | undefined {
  const files = new Set([file])
  // Cordis's exports are not in sight, so a name is taken for one of them only if the package has none.
  let fromCordis: Type | undefined
  for (const each of files) {
    if (each.types.has(name)) return each.types.get(name)
    for (const star of each.stars) {
      const target = link.surroundings.resolve(each, star)
      if (target) files.add(target)
      else if (isCorePackage(star)) fromCordis = { kind: 'imported', file: each, specifier: star, name }
    }
  }
  return fromCordis
}

function open(link: Link, type: Type): Parts {
  switch (type.kind) {
    case 'optional':
      return partsOf(link, type.of)
    case 'all':
      return [...new Set(type.parts.flatMap(part => partsOf(link, part)))]
    case 'named': {
      const { file, name, qualifier } = type
      if (qualifier === undefined) return file.types.has(name) ? partsOf(link, file.types.get(name)) : [type]
      const namespace = file.types.get(qualifier)
      return partsOf(link, namespace?.kind === 'imported' ? { ...namespace, name } : file.types.get(name))
    }
    case 'imported': {
      const target = link.surroundings.resolve(type.file, type.specifier)
      return target ? partsOf(link, exportedType(link, target, type.name)) : [type]
    }
    default:
      return [type]
  }
}

/** What a type is made of, with the package's own names opened, and `null` and `undefined` left out. */
export function partsOf(link: Link, type: Type | undefined): Parts {
  if (!type) return [undefined]
  const known = resolvedIn(link)
  let parts = known.get(type)
  if (!parts) {
    known.set(type, [undefined])
    known.set(type, parts = open(link, type))
  }
  return parts
}

function kindOfPart(link: Link, part: Type | undefined): TypeKind | undefined {
  if (part?.kind === 'class')
    return partsOf(link, part.base).some(base => base?.kind === 'imported' && kindOfPart(link, base)) ? 'context' : undefined
  if (part?.kind !== 'imported') return undefined
  const from = packageNameOf(part.specifier)
  if (isCorePackage(from)) return CORE_TYPES.get(part.name)
  if (from === SCOPE_PACKAGE) return part.name === 'Scope' ? 'scope' : undefined
  return familyOf(from) === 'dsh' && part.name === 'ClientContext' ? 'context' : undefined
}

function kindOfParts(link: Link, type: Type): TypeKind | null {
  return partsOf(link, type).map(part => kindOfPart(link, part)).find(Boolean) ?? null
}

export function cordisKindOf(link: Link, type: Type | undefined): TypeKind | undefined {
  if (!type || type.kind === 'primitive') return undefined
  const known = kindsIn(link)
  let kind = known.get(type)
  if (kind === undefined) known.set(type, kind = kindOfParts(link, type))
  return kind ?? undefined
}

function isForeignPart(part: Type | undefined): boolean {
  switch (part?.kind) {
    case 'class':
      return !part.base
    case 'named':
      return PLATFORM_CONTEXT.test(part.name)
    case 'imported':
      return !part.specifier.startsWith('.') && !familyOf(packageNameOf(part.specifier)) && !/Context|Ctx|Scope/.test(part.name)
    default:
      return part?.kind === 'primitive' || part?.kind === 'list'
  }
}

/** Whether the type is clearly none of Cordis's. */
export function isForeignType(link: Link, type: Type | undefined): boolean {
  return partsOf(link, type).some(isForeignPart) && !cordisKindOf(link, type)
}

export function memberTypeOf(link: Link, type: Type | undefined, key: string): Type | undefined {
  const parts = new Set(partsOf(link, type))
  for (const part of parts) {
    if (part?.kind !== 'members' && part?.kind !== 'class') continue
    if (part.members.has(key)) return part.members.get(key)
    if (part.kind === 'class' && part.base) for (const base of partsOf(link, part.base)) parts.add(base)
  }
  return undefined
}

/** The type of a function's result, a list's elements or a promise's value. */
export function innerTypeOf(link: Link, type: Type | undefined, kind: 'function' | 'list' | 'promise'): Type | undefined {
  const [part] = partsOf(link, type)
  if (part?.kind !== kind) return undefined
  return part.kind === 'function' ? part.returns : 'of' in part ? part.of : undefined
}

/** Whether a hand-written type, all of which is in sight, has no such member. */
export function typeLacks(link: Link, type: Type | undefined, key: string): boolean {
  return partsOf(link, type).every(part => part?.kind === 'members' && !part.isOpen && !part.members.has(key))
}
