import { createRule } from '../analysis/create-rule.js'
import { question, type Question } from '../analysis/file-model.js'
import { isAlsoRegistered } from '../analysis/lifecycle/held-cleanups.js'
import { pluginsOf } from '../analysis/lifecycle/plugins.js'
import { mayBeCalled, serviceLineageOf } from '../analysis/lifecycle/service-classes.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { listenerToEffect } from '../analysis/rewrites/listener-to-effect.js'
import { argumentOf, isClass, isFunction, keyOf, parametersOf, stepsOf, type Call, type Node, type NodeOf } from '../analysis/syntax/ast.js'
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
  trigger: /['"`](?:dispose|ready|fork)['"`]|\b(?:start|stop)\b/,
  create(context, file) {
    const eventOf = (call: Call): string => constantString(file, argumentOf(call, 0)) ?? ''
    for (const { call } of cordisCalls(file, LISTEN, each => LEGACY_EVENTS.includes(eventOf(each)))) {
      const event = eventOf(call) as 'dispose' | 'ready' | 'fork'
      const listener = argumentOf(call, 1)
      // Code for both majors registers the same cleanup twice.
      if (isEmittedByPackage(file, event) || (event === 'dispose' && listener && isAlsoRegistered(file, listener))) continue
      const fix = event === 'dispose' ? listenerToEffect(file, call) : undefined
      context.report({ node: call.arguments[0]!, messageId: event, suggest: applicable({ messageId: 'useEffect', fix }) })
    }
    for (const { node: cls } of pluginsOf(file)) {
      if (!isClass(cls) || serviceLineageOf(file, cls) !== 'direct') continue
      for (const member of cls.body.body) {
        const name = keyOf(member) as 'start' | 'stop'
        if (!LEGACY_METHODS.includes(name) || !mayBeHook(member) || mayBeCalled(file, cls, name)) continue
        context.report({ node: member.key, messageId: name })
      }
    }
  },
})

/** A method with parameters is part of the service's own interface. */
function mayBeHook(member: Node): member is NodeOf<'PropertyDefinition' | 'MethodDefinition'> {
  const isMethod = member.type === 'PropertyDefinition' || (member.type === 'MethodDefinition' && member.kind === 'method')
  if (!isMethod || member.static || member.decorators?.length) return false
  return isFunction(member.value) && parametersOf(member.value).length === 0 && stepsOf(member.value).length > 0
}

const DISPATCHERS = ['emit', 'parallel', 'serial', 'bail']

const isEmittedByPackage: Question<string, boolean> = question(false, (file, event) => {
  // The event comes second where a `this` is passed first.
  const namesEvent = (call: Call): boolean => call.arguments.slice(0, 2).some(argument => constantString(file, argument) === event)
  if (cordisCalls(file, DISPATCHERS, namesEvent).length > 0) return true
  const dispatch = new RegExp(String.raw`(?:[cC]tx|[cC]ontext|root)\.(?:${DISPATCHERS.join('|')})\(\s*['"]${event}['"]`)
  return file.package.matching(dispatch).length > 0
})
