// Where running starts: the modules, then the plugins that the host would load, then whatever nothing has called.
import { receiverOf } from '../summary/ops.js'
import type { FileSummary } from '../summary/vocabulary.js'
import { mount } from './cordis-calls.js'
import { createFiber } from './fibers.js'
import { createForeign, type Link } from './link.js'
import { memberOf, viewOf } from './members.js'
import { exportsOf, moduleOf } from './modules.js'
import { isPluginClass, offersPlugin } from './plugin-shapes.js'
import { identityOf, NONE, type Class, type Closure, type Site, type Value } from './values.js'

type Definition = Closure | Class

interface Offer {
  /** What Cordis is given. */
  plugin: Value
  /** The module, if the plugin is its default export: its `inject` is meant for the plugin, though the loader does not see it. */
  holder: Value
  body: Definition
}

function definitionsIn(link: Link, holder: Value, key: string): Definition[] {
  return memberOf(link, undefined, holder, key)
    .flatMap(value => value.kind === 'bound' ? value.targets.values : [value])
    .filter(value => value.kind === 'closure' || value.kind === 'class')
}

/** The loader takes the default export, or else the whole module. */
function offersOf(link: Link, holder: Value, isModule: boolean): Offer[] {
  if (holder.kind === 'closure' || holder.kind === 'class') {
    return isModule && offersPlugin(link, holder, 'default', holder) ? [{ plugin: holder, holder, body: holder }] : []
  }
  if (holder.kind !== 'object' || holder.form === 'prototype') return []
  const applied = (plugin: Value, isExport: boolean): Offer[] => definitionsIn(link, plugin, 'apply')
    .filter(body => offersPlugin(link, plugin, 'apply', body) || (isExport && offersPlugin(link, holder, 'apply', body)))
    .map(body => ({ plugin, holder, body }))
  const defaults = (isModule ? memberOf(link, undefined, holder, 'default') : NONE).flatMap(plugin => {
    if (plugin.kind === 'object') return applied(plugin, true)
    return (plugin.kind === 'closure' || plugin.kind === 'class') && offersPlugin(link, holder, 'default', plugin)
      ? [{ plugin, holder, body: plugin }]
      : []
  })
  return defaults.length > 0 ? defaults : applied(holder, isModule)
}

/** Whether a plugin of the package has mounted it, or called it by hand. */
function isUsedByPlugin(body: Definition): boolean {
  if (body.kind === 'class')
    return body.instances.some(
      ({ site }) => site.frame.isInPlugin || site.frame.calls.some(({ callee, how }) => how === 'mount' && callee === body),
    )
  return body.frames.some(({ callers }) => callers.some(({ how, frame }) => how === 'mount' || (how === 'call' && frame.isInPlugin)))
}

function isCalled(value: Definition): boolean {
  return (value.kind === 'class' ? value.instances : value.frames).length > 0
}

function isCalledByHand(value: Definition): boolean {
  return value.kind === 'class'
    ? isCalled(value)
    : value.frames.some(({ callers }) => callers.some(({ how }) => how === 'call' || how === 'mount'))
}

/** Whether any code names it, other than to export it. */
function isMentioned(link: Link, value: Definition): boolean {
  const { user } = value.site.op
  if (user?.kind === 'entry') return link.files.some(({ members }) => members.has(user.key ?? ''))
  if (user?.kind !== 'write') return true
  const { reads, isExported, name } = user.detail
  return reads.length > Number(isExported) || (isExported && link.files.some(({ members }) => members.has(name)))
}

class Starter {
  /** Mounting from outside has no frame that would run again, so it is repeated while cells grow. */
  private readonly mounts: (() => void)[] = []
  private readonly started = new Set<Definition>()

  constructor(private readonly link: Link) {}

  mount({ plugin, holder, body }: Offer, isByLoader: boolean): void {
    const { link } = this
    const fiber = createFiber('plugin', isByLoader ? undefined : createFiber('opaque'))
    const config = [createForeign('given')]
    fiber.holders.add(holder)
    this.started.add(body)
    this.mounts.push(() => mount(link, body.site, fiber, plugin, config))
    this.mounts.at(-1)!()
    link.settle()
    this.mounts.at(-1)!()
    link.settle()
  }

  remount(): void {
    for (const again of this.mounts) again()
    this.link.settle()
  }

  mountEntries(files: readonly FileSummary[]): void {
    const { link } = this
    const holders = [...files.flatMap(file => exportsOf(link, file)), ...link.browserHalves]
    for (const offer of holders.flatMap(holder => offersOf(link, holder, true))) if (!isUsedByPlugin(offer.body)) this.mount(offer, true)
  }

  /** Plugins that something may mount out of sight, under a parent that may inject anything. */
  mountOthers(): void {
    const { link } = this
    const namespaces = new Set(link.files.flatMap(file => exportsOf(link, file)))
    for (const holder of new Set([...namespaces, ...link.offers])) {
      for (const offer of offersOf(link, holder, namespaces.has(holder))) {
        if (this.isDue(offer.body) && !isCalledByHand(offer.body)) this.mount(offer, !this.isImported(offer.body.site))
      }
    }
  }

  private isImported({ op }: Site): boolean {
    return !this.link.surroundings.isEntry(op.fn.file)
  }

  private isDue(value: Definition): boolean {
    return !this.started.has(value) && this.link.surroundings.isJudged(value.site.op.fn.file)
  }

  start(value: Definition): void {
    const { link } = this
    if (isCalled(value) || !this.isDue(value)) return
    this.started.add(value)
    // A base class is meant to be used through its subclasses.
    for (const subclass of value.kind === 'class' ? value.subclasses : []) this.start(subclass)
    if (isCalled(value)) return
    if (value.kind === 'class' && isPluginClass(link, value))
      return this.mount({ plugin: value, holder: value, body: value }, !this.isImported(value.site))
    const home = value.kind === 'closure' ? value.home : undefined
    if (home) this.start(home)
    if (isCalled(value)) return
    const entry = value.site.op.user
    const instances = home && entry?.kind === 'entry' && entry.detail.isStatic ? [home] : home?.instances.slice(0, MAX_INSTANCES) ?? []
    const isPublic = !entry?.key?.startsWith('#')
    const receivers = instances.map(instance => instance.kind === 'object' && instance.service && isPublic ? viewOf(instance) : instance)
    const literal = entry?.kind === 'entry' && entry.user?.kind === 'object' ? value.site.frame.values[entry.user.index] : undefined
    for (const receiver of receivers.length > 0 ? receivers : (literal ?? [undefined]))
      link.perform(link.callAt(value.site, 'outside', value, receiver, []))
    link.settle()
  }
}

/** A method that nothing calls is run for this many instances of its class. */
const MAX_INSTANCES = 8

/** Nothing is known of this callee, and so of what becomes of its arguments. A method that came in an unseen way has the fields too. */
function giveUpOn(link: Link, site: Site): void {
  const { frame: { callsAt, values }, op } = site
  if (callsAt[op.index] || values[op.index]!.length > 0) return
  link.escape(site, op.operands.flatMap(({ index }) => values[index]!))
  const receiver = op.detail || (op.subject!.key ?? '') in Object.prototype ? undefined : receiverOf(op)
  for (const self of receiver ? values[receiver.index]! : NONE) {
    const fields = self.kind === 'object' && self.form !== 'namespace' ? [...identityOf(self).members!.values()] : []
    link.escape(site, fields.flatMap(cell => cell.values))
  }
}

export function runEverything(link: Link): void {
  const { files, surroundings, definitions } = link
  for (const file of files) moduleOf(link, file)
  link.settle()
  const starter = new Starter(link)
  const imported = new Set(files.flatMap(file => [...file.loads].map(specifier => surroundings.resolve(file, specifier))))
  const entries = files.filter(file => surroundings.isEntry(file) && surroundings.isJudged(file))
  starter.mountEntries([...entries.filter(file => !imported.has(file)), ...entries.filter(file => imported.has(file))])
  for (let done = 0; done < definitions.length || link.unresolved.length > 0;) {
    const batch = definitions.slice(done)
    done = definitions.length
    const offered = new Set(
      [...link.offers].flatMap(holder => [...definitionsIn(link, holder, 'apply'), ...definitionsIn(link, holder, 'default')]),
    )
    // Callers go before what they call, so that it gets their arguments.
    for (const value of batch) if (!isCalled(value) && !offered.has(value) && !isMentioned(link, value)) starter.start(value)
    starter.mountOthers()
    for (const value of batch.reverse()) starter.start(value)
    starter.remount()
    if (done < definitions.length) continue
    for (const site of link.unresolved.splice(0)) giveUpOn(link, site)
    link.settle()
    if (done === definitions.length) break
  }
}
