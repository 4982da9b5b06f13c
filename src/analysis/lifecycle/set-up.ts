// Which plugins a piece of code runs for.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  ancestorsOf, callTaking, classOfMethod, contains, enclosingFunction, isClass, lastNameOf, parametersOf, parentOf, receiverOf, type Call,
  type Fn, type Node,
} from '../syntax/ast.js'
import { invocationsOf, isCalledOnlyHere } from '../syntax/callers.js'
import { iteratedBy } from '../syntax/origins.js'
import { calleeOf, usesOf } from '../syntax/resolve.js'
import { platformNameOf, variableOf } from '../syntax/variables.js'
import { methodOf } from '../values/calls.js'
import { readsContextMember } from '../values/context-evidence.js'
import { valueOf } from '../values/value-of.js'
import { isGuardedByState } from './once-guards.js'
import { pluginAt, pluginRunning, type Plugin } from './plugins.js'
import { initOf } from './service-classes.js'

const ONE_SHOT_TIMER = /^(?:setTimeout|setImmediate|queueMicrotask)$/

/** The calls that are given `fn`, or a bound copy of it. */
function takersOf(file: FileModel, fn: Fn): Call[] {
  return usesOf(file, fn).flatMap(use => {
    const binding = parentOf(parentOf(use))
    return callTaking(receiverOf(binding, 'bind') === use ? binding : use) ?? []
  })
}

/** The calls that run `fn` on the spot, where this file shows them all. */
function startersOf(file: FileModel, fn: Fn): Node[] {
  const takers = takersOf(file, fn).filter(call => iteratedBy(fn) ?? methodOf(file, call)?.name === 'effect')
  if (takers.length > 0) return takers
  return isCalledOnlyHere(file, fn) ? invocationsOf(file, fn) : []
}

/** The one plugin during whose set-up a function always runs. */
const pluginStarting: Question<Fn | undefined, Plugin | undefined> = question(undefined, (file, fn) => {
  if (!fn) return undefined
  const cls = classOfMethod(fn)
  const own = pluginRunning(file, fn) ?? (cls && initOf(file, cls) === fn ? pluginAt(file, cls) : undefined)
  if (own) return own
  const callers = startersOf(file, fn)
  const plugins = new Set(callers.map(call => isDoneOnce(file, call) ? undefined : pluginStarting(file, enclosingFunction(call))))
  return plugins.size === 1 ? [...plugins][0] : undefined
})

/** The plugin that runs `node` each time it is set up. */
export function pluginSettingUp(file: FileModel, node: Node): Plugin | undefined {
  const plugin = pluginStarting(file, enclosingFunction(node))
  if (!plugin) return undefined
  const isAroundPlugin = (home: Fn | undefined): boolean => !home || (contains(home, plugin.node) && home !== plugin.node)
  // Each load of a class makes new fields.
  const fieldsSurvive = !isClass(plugin.node)
  return isGuardedByState(file, node, isAroundPlugin, fieldsSurvive) ? undefined : plugin
}

/** Callbacks of Cordis, of services, of promises and of timers run for the plugin; those of React or of a browser driver do not. */
function runsItsCallbacks(file: FileModel, call: Call): boolean {
  if (receiverOf(call, 'then', 'catch', 'finally', 'forEach', 'map')) return true
  return ONE_SHOT_TIMER.test(platformNameOf(file, call.callee) ?? '') || !!methodOf(file, call)
}

const isRunByPlugin: Question<Fn | undefined, boolean> = question(false, (file, fn) => {
  if (!fn) return false
  const cls = classOfMethod(fn)
  if (pluginRunning(file, fn) ?? (cls && pluginAt(file, cls))) return true
  const callers = [
    ...invocationsOf(file, fn),
    ...takersOf(file, fn).filter(call => runsItsCallbacks(file, call)),
    ...methodCallsOf(file, fn),
  ]
  if (callers.length === 0) return isHelper(file, fn)
  const isEffect = (call: Node): boolean => call.type === 'CallExpression' && methodOf(file, call)?.name === 'effect'
  return callers.some(call => !isDoneOnce(file, call) && (isRunByPlugin(file, enclosingFunction(call)) || isEffect(call)))
})

function methodCallsOf(file: FileModel, fn: Fn): Call[] {
  const member = parentOf(fn)
  const name = member.type === 'MethodDefinition' ? lastNameOf(member.key) : undefined
  return name === undefined ? [] : file.syntax.callsNamed(name).filter(call => calleeOf(file, call) === fn)
}

/** A function that is given a context does a plugin's work. */
function isHelper(file: FileModel, fn: Fn): boolean {
  const [first] = parametersOf(fn)
  const variable = first && !enclosingFunction(fn) ? variableOf(file, first) : undefined
  if (!variable || file.isTest) return false
  return variable.reads.some(read => readsContextMember(file, read) && valueOf(file, read)?.kind === 'context')
}

/** Whether `node` runs again after each reload of some plugin. */
export function runsForPlugin(file: FileModel, node: Node): boolean {
  const field = [...ancestorsOf(node, enclosingFunction(node))].find(({ type }) => type === 'PropertyDefinition')
  if (field?.type === 'PropertyDefinition') return !field.static && !!pluginAt(file, field.parent.parent)
  return !isDoneOnce(file, node) && isRunByPlugin(file, enclosingFunction(node))
}

/** Whether a guard lets `node` run only once in a process. */
export function isDoneOnce(file: FileModel, node: Node): boolean {
  return isGuardedByState(file, node, home => !isRunByPlugin(file, home))
}
