// Whether a function or a class that nothing in the package mounts is meant as a plugin.
import { CONTEXT_METHODS, CONTEXT_PROPERTIES, PLUGIN_KEYS } from '../cordis/api.js'
import { DSH_SERVICES } from '../cordis/services.js'
import { PUBLISHED_CLASSES } from '../cordis/published.js'
import { callOf } from '../summary/ops.js'
import type { Fn, Op, Parameter, Variable } from '../summary/vocabulary.js'
import { INIT } from './cordis-calls.js'
import { cordisKindOf, isForeignType } from './declared-types.js'
import { foreignBasesOf, lineageOf } from './frames.js'
import type { Link } from './link.js'
import { memberOf } from './members.js'
import { platformPathOf, type Class, type Closure, type Value } from './values.js'

/** How much the use of a function's first parameter looks like that of a context, from least to most. */
type ContextUse = 'unlike' | 'reads-others' | 'silent' | 'reads' | 'calls'

const COMPARISON = /^(?:[!=]==?|in|instanceof|typeof|!)$/

function functionOf(value: Closure | Class): Fn | undefined {
  const closure = value.kind === 'class'
    ? lineageOf(value).map(({ prototype }) => prototype.members!.get('constructor')?.values[0]).find(Boolean)
    : value
  return closure?.kind === 'closure' ? closure.fn : undefined
}

/** The reads of the field that `this.field = read` fills. */
function fieldReadsOf({ user, fn }: Op): Op[] {
  const key = user?.kind === 'set' && user.subject.kind === 'this' && fn.class ? user.key : undefined
  return fn.file.members.get(key ?? '')?.filter(read => read.subject.kind === 'this' && read.fn.class === fn.class) ?? []
}

/** The reads of a parameter, and of the variables and fields that are given it. */
function readsOf(parameter: Parameter | undefined): Op[] {
  const variables = new Set<Variable>(parameter?.variable ? [parameter.variable] : [])
  for (const { reads } of variables) for (const { user } of reads) if (user?.kind === 'write') variables.add(user.detail)
  return [...variables].flatMap(({ reads }) => reads).flatMap(read => [read, ...fieldReadsOf(read)])
}

function isContextMember(key: string): boolean {
  return CONTEXT_METHODS.has(key) || CONTEXT_PROPERTIES.has(key) || DSH_SERVICES.has(key)
}

/** A Map has `get` and `set` too, so those need the name of a service, or to offer the instance as one. */
function callsContextMethod(member: Op): boolean {
  const [call, key = ''] = [callOf(member), member.key]
  if (!call || !(CONTEXT_METHODS.has(key) || CONTEXT_PROPERTIES.has(key))) return false
  const [name, value] = [call.operands[0]?.detail, call.operands[1]]
  return !/^[gs]et$/.test(key) || (typeof name === 'string' && DSH_SERVICES.has(name)) || value?.kind === 'this'
}

/** `ctx.logger.warn(…)`. An options object may have a logger too, but then it has more. */
function logsAndNoMore({ key, user }: Op, members: Op[]): boolean {
  return key === 'logger' && user?.kind === 'get' && !!callOf(user) && members.every(member => isContextMember(member.key ?? ''))
}

function isTreatedAsData({ user }: Op): boolean {
  if (user?.kind === 'compute') return !COMPARISON.test(user.key)
  return user?.kind === 'spread' || user?.kind === 'element' || (user?.kind === 'return' && !user.fn.hasExpressionBody)
}

function contextUseOf(fn: Fn | undefined): ContextUse {
  const [first, config, ...extras] = fn?.parameters ?? []
  // Cordis passes a context and a config. A third parameter needs a default.
  if (first?.op.kind === 'rest' || extras.some(({ isOptional, op }) => !isOptional && op.kind !== 'rest')) return 'unlike'
  const [reads, configReads] = [readsOf(first), readsOf(config)]
  // A config is data. What is called is the `next` of a middleware, or an object to work on.
  if (configReads.some(callOf)) return 'unlike'
  const members = first && !first.variable
    ? fn!.ops.filter(op => op.kind === 'get' && (op.subject === first.op || op.subject === first.op.user))
    : reads.flatMap(read => read.user?.kind === 'get' && read.user.subject === read ? read.user : [])
  if (members.some(member => callsContextMethod(member) || logsAndNoMore(member, members))) return 'calls'
  if (reads.some(read => callOf(read) ?? isTreatedAsData(read))) return 'unlike'
  if (members.length === 0) return configReads.some(({ user }) => user?.kind === 'get' && callOf(user)) ? 'reads-others' : 'silent'
  return members.some(({ key = '' }) => isContextMember(key) && !/^[gs]et$/.test(key)) ? 'reads' : 'reads-others'
}

/** Only a caller that dictates the signature explains a first parameter that is never read, before a config that is. */
function skipsFirstParameter(fn: Fn | undefined): boolean {
  const [first, config] = fn?.parameters ?? []
  return first?.variable?.reads.length === 0 && readsOf(config).some(({ user }) => user?.kind === 'get')
}

export function isServiceClass(cls: Class): boolean {
  return foreignBasesOf(cls).some(base => platformPathOf(base) === 'cordis.Service')
}

const DSH_CLASSES = new Set<string | undefined>(PUBLISHED_CLASSES)

/** The same, or by one of dsh's classes, as a provider of credentials or of a shell is. */
export function descendsFromService(cls: Class): boolean {
  return isServiceClass(cls) || foreignBasesOf(cls).some(base => DSH_CLASSES.has(platformPathOf(base)))
}

/** By the class alone, wherever it is kept. */
export function isPluginClass(link: Link, cls: Class): boolean {
  // A Koishi Bot is started and stopped as a Service is.
  if (foreignBasesOf(cls).some(base => platformPathOf(base) === 'cordis.Bot')) return true
  if (descendsFromService(cls) || lineageOf(cls).some(({ prototype }) => prototype.members!.has(INIT))) return true
  const lists = cls.members?.get('inject')?.values ?? []
  return lists.some(({ kind }) => kind !== 'closure') && link.surroundings.usesCordis && contextUseOf(functionOf(cls)) !== 'unlike'
}

/** A bundler that keeps names gives one to every class and function, by `Object.defineProperty`. */
function isNamedByBundler({ members }: Value): boolean {
  return !!members?.get('name')?.writers?.every(({ op }) => op.kind === 'call')
}

/** Whether `holder` offers a plugin under `key`. */
export function offersPlugin(link: Link, holder: Value, key: 'apply' | 'default', value: Closure | Class): boolean {
  if (value.kind === 'class' && isPluginClass(link, value)) return true
  const fn = functionOf(value)
  const use = contextUseOf(fn)
  if (use === 'unlike') return false
  if (link.browserHalves.has(holder)) return true
  const parameter = fn?.parameters[0]?.op
  const { usesCordis } = link.surroundings
  const declared = cordisKindOf(link, parameter?.type)
  const isUsedAsContext = parameter?.usedAsContext === 'certainly' || (usesCordis && !!parameter?.usedAsContext)
  if (declared ? declared !== 'context' : isForeignType(link, parameter?.type) || !(usesCordis || isUsedAsContext)) return false
  const has = (name: string): boolean => [holder, value].some(each =>
    memberOf(link, undefined, each, name).some(({ kind }) => kind !== 'foreign') && !(name === 'name' && isNamedByBundler(each)))
  if (declared || isUsedAsContext || has('inject') || has('Config')) return true
  if (key === 'default') {
    // A package for several hosts may keep another host's entry in its main file, so what it reads still counts.
    const isMounted = link.surroundings.isPlugin && link.surroundings.isNamedEntry(value.site.op.fn.file)
    return use === 'calls' || (use !== 'reads-others' && (isMounted || has('name'))) || (use === 'silent' && skipsFirstParameter(fn))
  }
  if (holder.kind !== 'object') return false
  const isExported = holder.form === 'namespace' || holder.members!.get(key)?.writers?.some(({ op }) => op.kind === 'set')
  // The loader mounts the `apply` of the file that the manifest names, whatever that reads.
  if (isExported) return has('name') || use !== 'reads-others' || link.surroundings.isNamedEntry(holder.site.op.fn.file)
  const { op } = holder.site
  if (op.kind !== 'object' || !op.operands.every(entry => PLUGIN_KEYS.has(entry.key ?? ''))) return false
  return use === 'calls' || (use !== 'reads-others' && has('name'))
}
