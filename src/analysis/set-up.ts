// Which plugins a piece of code runs for.
import { ancestorsOf, callTaking, classOfMethod, contains, enclosingFunction, isBefore, isClass, isWriteTarget, lastNameOf, objectOf, parametersOf, parentOf, receiverOf, rootOf, unwrap, type Call, type Fn, type Node } from './ast.js'
import { invocationsOf, isCalledOnlyHere } from './callers.js'
import { methodOf } from './calls.js'
import { question, type FileModel, type Question } from './file-model.js'
import { identityOf, type Identity } from './identity.js'
import { iteratedBy } from './origins.js'
import { pluginAt, pluginRunning, type Plugin } from './plugins.js'
import { calleeOf, usesOf } from './resolve.js'
import { initOf } from './service-classes.js'
import { valueOf } from './values.js'
import { platformNameOf, variableOf } from './variables.js'

/** The calls that are given `fn`, or a bound copy of it. */
function takersOf(file: FileModel, fn: Fn): Call[] {
  return usesOf(file, fn).flatMap(use => {
    const binding = parentOf(parentOf(use))
    return callTaking(receiverOf(binding, 'bind') === use ? binding : use) ?? []
  })
}

/** The one plugin during whose set-up a function always runs. */
const pluginStarting: Question<Fn | undefined, Plugin | undefined> = question(undefined, (file, fn) => {
  if (!fn) return undefined
  const cls = classOfMethod(fn)
  const own = pluginRunning(file, fn) ?? (cls && initOf(file, cls) === fn ? pluginAt(file, cls) : undefined)
  if (own) return own
  const effects = takersOf(file, fn).filter(call => iteratedBy(fn) ?? methodOf(file, call)?.name === 'effect')
  const callers = effects.length > 0 ? effects : isCalledOnlyHere(file, fn) ? invocationsOf(file, fn) : []
  const plugins = new Set(callers.map(call => isDoneOnce(file, call) ? undefined : pluginStarting(file, enclosingFunction(call))))
  return plugins.size === 1 ? [...plugins][0] : undefined
})

/** The plugin that runs `node` each time it is set up. */
export function pluginSettingUp(file: FileModel, node: Node): Plugin | undefined {
  return isDoneOnce(file, node) ? undefined : pluginStarting(file, enclosingFunction(node))
}

/** Callbacks of Cordis, of services, of promises and of timers run for the plugin; those of React or of a browser driver do not. */
function runsItsCallbacks(file: FileModel, call: Call): boolean {
  if (receiverOf(call, 'then', 'catch', 'finally', 'forEach', 'map') ?? /^(?:setTimeout|setImmediate|queueMicrotask)$/.test(platformNameOf(file, call.callee) ?? '')) return true
  return !!methodOf(file, call)
}

const isRunByPlugin: Question<Fn | undefined, boolean> = question(false, (file, fn) => {
  if (!fn) return false
  const cls = classOfMethod(fn)
  if (pluginRunning(file, fn) ?? (cls && pluginAt(file, cls))) return true
  const callers = [...invocationsOf(file, fn), ...takersOf(file, fn).filter(call => runsItsCallbacks(file, call)), ...methodCallsOf(file, fn)]
  if (callers.some(call => !isDoneOnce(file, call) && (isRunByPlugin(file, enclosingFunction(call)) || (call.type === 'CallExpression' && methodOf(file, call)?.name === 'effect')))) return true
  return callers.length === 0 && isHelper(file, fn)
})

function methodCallsOf(file: FileModel, fn: Fn): Call[] {
  const member = parentOf(fn)
  const name = member.type === 'MethodDefinition' && !isClass(member) ? lastNameOf(member.key) : undefined
  return name === undefined ? [] : file.syntax.callsNamed(name).filter(call => calleeOf(file, call) === fn)
}

/** A function that is given a context does a plugin's work. */
function isHelper(file: FileModel, fn: Fn): boolean {
  const [first] = parametersOf(fn)
  const variable = first && !enclosingFunction(fn) ? variableOf(file, first) : undefined
  return !!variable && !file.package.isTest && variable.reads.some(read => valueOf(file, read)?.kind === 'context')
}

/** Whether `node` runs again after each reload of some plugin. */
export function runsForPlugin(file: FileModel, node: Node): boolean {
  const field = [...ancestorsOf(node, enclosingFunction(node))].find(({ type }) => type === 'PropertyDefinition')
  if (field?.type === 'PropertyDefinition') return !field.static && !!pluginAt(file, field.parent.parent)
  return !isDoneOnce(file, node) && isRunByPlugin(file, enclosingFunction(node))
}

const writtenIdentities: Question<void, Set<Identity>> = question(new Set(), file => new Set([
  ...file.syntax.all('AssignmentExpression').map(({ left }) => unwrap(left)),
  ...file.syntax.all('UpdateExpression').map(({ argument }) => unwrap(argument)),
  ...file.syntax.callsNamed('add', 'set').flatMap(call => objectOf(call.callee) ?? []),
].map(target => variableOf(file, target) ?? identityOf(file, target))))

/** State that a reload leaves as it is: a global, a static field, or a variable outside every plugin. */
function outlivesReload(file: FileModel, node: Node, seen = new Set<Node>()): boolean {
  const root = rootOf(node)
  if (root.type !== 'Identifier' || seen.has(root)) return false
  const definition = variableOf(file, root)?.definitions[0]
  const home = definition && enclosingFunction(definition.name)
  const initial = definition?.node.type === 'VariableDeclarator' ? definition.node.init : undefined
  if (initial && outlivesReload(file, initial.type === 'AssignmentExpression' ? initial.left : initial, seen.add(root)) && root !== node) return true
  return !home || !isRunByPlugin(file, home)
}

function asksWhetherDone(file: FileModel, test: Node): boolean {
  const written = writtenIdentities(file)
  return file.syntax.within(test, 'Identifier', 'MemberExpression').some(node => /^(?:listenerCount|listeners|getElementById|querySelector)$/.test(lastNameOf(node) ?? '')
    || (!isWriteTarget(node) && written.has(variableOf(file, node) ?? identityOf(file, node)) && outlivesReload(file, node)))
}

const firstGuardOf: Question<Node & { body: Node[] }, Node | undefined> = question(undefined, (file, block) => block.body.find(statement =>
  statement.type === 'IfStatement' && file.syntax.within(statement.consequent, 'ReturnStatement').length > 0 && asksWhetherDone(file, statement.test)))

/** Whether a guard lets `node` run only once in a process. */
export function isDoneOnce(file: FileModel, node: Node): boolean {
  return [...ancestorsOf(node, enclosingFunction(node))].some(ancestor => {
    if (ancestor.type === 'IfStatement' || ancestor.type === 'ConditionalExpression') return !contains(ancestor.test, node) && asksWhetherDone(file, ancestor.test)
    if (ancestor.type === 'LogicalExpression') return contains(ancestor.right, node) && asksWhetherDone(file, ancestor.left)
    if (ancestor.type === 'AssignmentExpression') return ['??=', '||='].includes(ancestor.operator) && outlivesReload(file, ancestor.left)
    const guard = ancestor.type === 'BlockStatement' ? firstGuardOf(file, ancestor) : undefined
    return !!guard && isBefore(guard, node)
  })
}
