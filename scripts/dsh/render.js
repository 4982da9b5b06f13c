// One fact a line, in a fixed order, so that the diff between two releases can be read.

const quote = text => `'${JSON.stringify(text).slice(1, -1).replaceAll('\'', '\\\'')}'`
const names = list => [...new Set(list)].sort().map(name => `  ${quote(name)},\n`).join('')
const entries = (map, show) => [...map.keys()].sort().map(key => `  ${quote(key)}: ${show(map.get(key))},\n`).join('')
const waterfall = ({ nextAt, isSync, result }) => `{ nextAt: [${nextAt}], isSync: ${isSync}, result: ${quote(result)} }`

export function render({ version, services, rootMembers, classes, methods, waterfalls }) {
  return `// Written by \`npm run services:update\` from dsh's published packages. What was read from its source overrides this.

export const PUBLISHED_VERSION = ${quote(version)}

/** Names that a plugin of this or an earlier release provides. */
export const PUBLISHED_SERVICES: readonly string[] = [
${names(services)}]

/** Names that a launcher provides, accessors, and names that are declared on \`Context\` and provided by no plugin. */
export const PUBLISHED_ROOT_MEMBERS: readonly string[] = [
${names(rootMembers)}]

/** The subclasses of Service that this or an earlier release exports. A default export has the name of its package. */
export const PUBLISHED_CLASSES: readonly string[] = [
${names(classes)}]

/** Methods whose type says that they return a disposer. \`unread\` where the code shows no effect on the caller's context. */
export const PUBLISHED_METHODS: Readonly<Record<string, 'exact' | 'tied' | 'unread'>> = {
${entries(methods, quote)}}

/** Events whose last parameter is \`next\`. */
export const PUBLISHED_WATERFALLS = {
${entries(waterfalls, waterfall)}} as const
`
}
