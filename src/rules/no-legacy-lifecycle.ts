import { createRule } from '../analysis/create-rule.js'
import { question, type FileModel, type Question } from '../analysis/file-model.js'
import { isDropped } from '../analysis/lifecycle/flow.js'
import { isAlsoRegistered } from '../analysis/lifecycle/held-cleanups.js'
import { pluginsOf } from '../analysis/lifecycle/plugins.js'
import { mayBeCalled, serviceLineageOf } from '../analysis/lifecycle/service-classes.js'
import { lifetimeContextAt, needsItsFunction, type Fix, type Fixer } from '../analysis/rewrites/edits.js'
import { argumentOf, isClass, isFunction, keyOf, parametersOf, stepsOf, type Call } from '../analysis/syntax/ast.js'
import { constantString } from '../analysis/syntax/constants.js'
import { cordisCalls } from '../analysis/values/calls.js'
import { LEGACY_EVENTS, LEGACY_METHODS, LISTEN } from '../cordis/api.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not rely on the lifecycle events and methods of Cordis 3', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      dispose: 'Cordis 4 never emits `dispose`, so this cleanup never runs. Write `ctx.effect(() => cleanup)`.',
      ready: 'Cordis 4 never emits `ready`, so this listener never runs. Do its work in the plugin itself, which may be `async`.',
      fork: 'Cordis 4 never emits `fork`, so this listener never runs. Do its work in the plugin itself, which runs for each mount.',
      start: 'Cordis 4 never calls the `start` of a Service, and nothing else here does. Do its work in `[Service.init]()`.',
      stop: 'Cordis 4 never calls the `stop` of a Service, and nothing else here does. Write `ctx.effect(() => () => this.stop())` in the constructor.',
      useEffect: 'Register the cleanup with `ctx.effect`.',
    },
  },
  trigger: /['"`](?:dispose|ready|fork)['"`]|\bextends\b/,
  create(context, file) {
    for (const { call } of cordisCalls(file, LISTEN, each => LEGACY_EVENTS.includes(constantString(file, argumentOf(each, 0)) ?? ''))) {
      const event = constantString(file, argumentOf(call, 0)) as 'dispose' | 'ready' | 'fork'
      const listener = argumentOf(call, 1)
      // Code for both majors registers the same cleanup twice.
      if (isEmittedByPackage(file, event) || (event === 'dispose' && listener && isAlsoRegistered(file, listener))) continue
      const fix = event === 'dispose' ? toEffect(file, call) : undefined
      context.report({ node: call.arguments[0]!, messageId: event, suggest: fix ? [{ messageId: 'useEffect', fix }] : [] })
    }
    for (const { node: cls } of pluginsOf(file)) {
      if (!isClass(cls) || serviceLineageOf(file, cls) !== 'direct') continue
      for (const member of cls.body.body) {
        const name = keyOf(member) as 'start' | 'stop'
        if (!LEGACY_METHODS.includes(name) || !(member.type === 'PropertyDefinition' || (member.type === 'MethodDefinition' && member.kind === 'method')) || member.static || member.decorators?.length) continue
        // A method with parameters is part of the service's own interface.
        if (!isFunction(member.value) || parametersOf(member.value).length > 0 || stepsOf(member.value).length === 0 || mayBeCalled(file, cls, name)) continue
        context.report({ node: member.key, messageId: name })
      }
    }
  },
})

const isEmittedByPackage: Question<string, boolean> = question(false, (file, event) => {
  const dispatches = cordisCalls(file, ['emit', 'parallel', 'serial', 'bail'], call => call.arguments.slice(0, 2).some(argument => constantString(file, argument) === event))
  return dispatches.length > 0 || file.package.matching(new RegExp(String.raw`(?:[cC]tx|[cC]ontext|root)\.(?:emit|parallel|serial|bail)\(\s*['"]${event}['"]`)).length > 0
})

function toEffect(file: FileModel, call: Call): ((fixer: Fixer) => Fix) | undefined {
  const [context, listener] = [lifetimeContextAt(file, call, call), argumentOf(call, 1)]
  if (!context || !listener || call.arguments.length > 2 || needsItsFunction(file, call) || !isDropped(file, call)) return undefined
  if (file.sourceCode.getCommentsInside(call).length > file.sourceCode.getCommentsInside(listener).length) return undefined
  return fixer => fixer.replaceText(call, `${context}.effect(() => ${file.textOf(listener)})`)
}
