import { defaultExportsOf, hidesApply, hidesInject } from '../model/default-exports.js'
import { injectListsOf, meantBy, ownServicesAwaitedBy, wrongNamesIn } from '../model/inject-lists.js'
import { legacyKeysOf } from '../model/inject.js'
import type { Link } from '../package/link.js'
import type { List, Obj, Site } from '../package/values.js'
import { exposeInject, listRequired } from '../rewrites/inject-list.js'
import { textOf } from '../summary/ops.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Declare `inject` in a form and a place with which the plugin can start', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      legacy: 'Cordis 4 takes `required` and `optional` for the names of services and waits for them, so the plugin never starts. List the required services in an array, and read optional ones with `ctx.get()`.',
      hidden: 'The loader takes the default export and ignores the named `inject`, so the plugin does not wait for its services, and reading them throws "without inject". Remove the default export, or put `inject` on it.',
      hiddenApply: 'The loader takes the default export, which has no `apply`, so Cordis refuses it as an "invalid plugin" or, if it is a function, calls that instead. Remove the default export, or put `apply` on it.',
      packageName: '`{{name}}` is {{nature}}, and `inject` waits for services, so the plugin never starts. {{remedy}}.',
      ownService: 'The plugin waits for `{{name}}`, which only it or its child provides, so it never starts. Take `{{name}}` out of `inject`: a plugin can read what it provides, and a child\'s service in `ctx.inject()`.',
      list: 'List only the required services.',
      expose: 'Let the loader see `inject`.',
    },
  },
  find: link => [
    ...injectListsOf(link).filter(list => isLegacy(link, list)).map((list): Finding<MessageId> =>
      ({ site: list.site, messageId: 'legacy', remedies: file => ({ suggest: [{ messageId: 'list', fix: listRequired(file, list) }] }) })),
    ...wrongNamesIn(link, injectListsOf(link).filter(list => !isLegacy(link, list)))
      .map(({ site, name }): Finding<MessageId> => ({ site, messageId: 'packageName', data: describeName(name) })),
    ...ownServicesAwaitedBy(link).map(({ site, name }): Finding<MessageId> => ({ site, messageId: 'ownService', data: { name } })),
    ...defaultExportsOf(link).flatMap((found): Finding<MessageId>[] => {
      const place = { site: found.site, mark: markOf(found.site) }
      if (hidesApply(link, found)) return [{ ...place, messageId: 'hiddenApply' }]
      if (!link.runsOnly(found.site.op, 'cordis-4') || !hidesInject(link, found)) return []
      return [{ ...place, messageId: 'hidden', remedies: file => ({ suggest: [{ messageId: 'expose', fix: exposeInject(file, found) }] }) }]
    }),
  ],
})

type MessageId = 'legacy' | 'hidden' | 'hiddenApply' | 'packageName' | 'ownService' | 'list' | 'expose'

function describeName(name: string): Record<string, string> {
  const meant = meantBy(name)
  return meant
    ? { name, nature: 'no service of dsh', remedy: `Write \`${meant}\`` }
    : { name, nature: 'a package', remedy: 'Name the service that the package provides' }
}

function isLegacy(link: Link, list: List | Obj): boolean {
  return legacyKeysOf(list).length > 0 && link.runsOnly(list.site.op, 'cordis-4')
}

/** Of a declaration, which can be long, only `export default` is marked. */
function markOf({ op }: Site): Finding['mark'] {
  const keywords = /^export\b.*?\bdefault\b(?!\s*[\w$]+;?$)/s.exec(textOf(op))?.[0]
  return keywords ? { start: op.start, end: op.start + keywords.length } : op
}
