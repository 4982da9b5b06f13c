import { createRule } from '../analysis/create-rule.js'
import { bodiesByFunction } from '../analysis/lifecycle/effects.js'
import { unreleasedResourcesOf } from '../analysis/lifecycle/resources.js'
import { runsForPlugin } from '../analysis/lifecycle/set-up.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { releaseOnUnload } from '../analysis/rewrites/release-on-unload.js'
import { returnerOf, type Node } from '../analysis/syntax/ast.js'
import { shapeOf } from '../analysis/values/shapes.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Release the intervals, global listeners, watchers and servers that a plugin starts',
      level: 'error',
      affects: 'all',
    },
    hasSuggestions: true,
    schema: [],
    messages: {
      interval: 'Nothing clears this interval, so it keeps firing after unload, and each reload adds another. Keep its handle and write `ctx.effect(() => () => clearInterval(timer))`.',
      listener: 'Nothing removes this listener, so it still runs after unload, and each reload adds another. Name the listener, and call `{{remover}}` with it in `ctx.effect(() => () => …)`.',
      watcher: 'Nothing closes this watcher, so it keeps firing after unload, and each reload adds another. Close it in `ctx.effect(() => () => …)`.',
      server: 'Nothing closes this server, so it keeps its port after unload, and a reload cannot listen there. Write `ctx.effect(() => () => server.close())`.',
      release: 'Release it on unload.',
    },
  },
  trigger: /setInterval|addEventListener|\bprocess\b|\bwatch|Server\b/,
  create(context, file) {
    // Returned from an effect, it fails the plugin, which is another rule's report.
    const isInvalidResult = (call: Node): boolean =>
      bodiesByFunction(file).has(returnerOf(call)) && file.runsOnly('cordis-4') && shapeOf(file, call) === 'object'
    for (const resource of unreleasedResourcesOf(file, call => runsForPlugin(file, call) && !isInvalidResult(call))) {
      const { call, kind, remover } = resource
      const suggest = applicable({ messageId: 'release', fix: releaseOnUnload(file, resource) })
      // The callback can be long, so only the start of the call is marked.
      context.report({ node: call, loc: call.callee.loc, messageId: kind, data: { remover }, suggest })
    }
  },
})
