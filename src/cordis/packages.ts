/** What a dependency or an import says about the Cordis that the code runs on. */
export type Family = 'dsh' | 'koishi' | 'upstream'

export const SCOPE_PACKAGE = '@deepseek-ai/dsh-scope'

/** Packages that declare or re-export `Context`, `Service` and their kin. */
export const CORE_PACKAGES: ReadonlySet<string> = new Set([
  '@deepseek-ai/cordis',
  'cordis',
  '@cordisjs/core',
  'koishi',
  '@koishijs/core',
  '@koishijs/client',
  '@satorijs/core',
  '@satorijs/satori',
])

export function isCorePackage(name: string): boolean {
  return CORE_PACKAGES.has(name)
}

export function familyOf(name: string): Family | undefined {
  if (name.startsWith('@deepseek-ai/')) return 'dsh'
  if (name === 'koishi' || name.startsWith('@koishijs/')) return 'koishi'
  if (name === 'cordis' || name.startsWith('@cordisjs/') || name === '@satorijs/core') return 'upstream'
  return undefined
}

/** `@scope/name/sub/path` gives `@scope/name`. */
export function packageNameOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')
}
