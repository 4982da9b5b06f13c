// Whether a call prepends a local listener to `internal/update`, where its event and options may each be one of several.
import { UPDATE_EVENT } from '../cordis/api.js'
import { NONE, type Call, type Site, type Value, type Values } from '../package/values.js'
import { partsOf, regionsOf } from '../summary/ops.js'
import { listsAt } from './list-parts.js'
import { isOptionSet, optionOf, truthOfConstants } from './options.js'
import { beside, platformCalleeAt, sourceOf, stringOf, valuesAt } from './sites.js'

/** How many callers are searched for a test of the event's name. */
const MAX_CALLERS = 4

const isUpdateEvent = (value: Value): boolean => stringOf([value]) === UPDATE_EVENT

/** A boolean in the place of the options stands for `prepend`. */
function prependsLocally(options: Values = NONE): boolean {
  return options.length > 0
    && options.every(each => truthOfConstants([each]) ?? (isOptionSet([each], 'prepend') && isOptionSet([each], 'global') === false))
}

/** Whether the site gives the keys of a table, one of which is the event. */
function isKeyOfTable(site: Site): boolean {
  const { op } = site
  const isFirstOfPair = op.kind === 'get' && op.key === '0'
  const item = isFirstOfPair ? sourceOf(beside(site, op.subject)) : site
  return item.op.kind === 'element' && listsAt(beside(item, item.op.subject)).some(({ site: made }) =>
    platformCalleeAt(made) === (isFirstOfPair ? 'Object.entries' : 'Object.keys')
    && valuesAt(beside(made, made.op.operands[0] ?? made.op)).some(table => optionOf(table, UPDATE_EVENT)?.length))
}

/** Whether a test of the event's name may keep this event from the call. */
function isTreatedApart(call: Call): boolean {
  const sites: Site[] = [call]
  for (const { frame } of sites) if (sites.length <= MAX_CALLERS) sites.push(...frame.callers.slice(0, 1))
  return sites.some(site => regionsOf(site.op).some(({ test, when }) => {
    if (!test || when === undefined || !partsOf(test).some(op => valuesAt(beside(site, op)).some(isUpdateEvent))) return false
    return !(test.kind === 'compute' && test.key.startsWith(when ? '==' : '!=') && test.operands.every(op =>
      valuesAt(beside(site, op)).some(isUpdateEvent) || op.kind !== 'literal'))
  }))
}

function mayPrependUpdate(call: Call): boolean {
  const [events = NONE, , options] = call.args
  if (stringOf(events) !== undefined) return events.some(isUpdateEvent) && prependsLocally(options)
  const [event, , given] = call.how === 'call' ? call.op.operands.map(op => sourceOf(beside(call, op))) : []
  if (!event || !given || !(events.some(isUpdateEvent) || isKeyOfTable(event))) return false
  // Where both come from the rows of a table, each event has the options of its own row.
  if (event.op.kind === 'get' && given.op.kind === 'get' && event.op.key !== undefined && given.op.key !== undefined) {
    const [key, rows] = [event.op.key, valuesAt(beside(event, event.op.subject))]
    if (rows.length > 1) return rows.some(row => optionOf(row, key)?.some(isUpdateEvent) && prependsLocally(optionOf(row, given.op.key!)))
  }
  const isWrittenOut = partsOf(given.op).every(op => op.kind !== 'get' || valuesAt(beside(given, op.subject)).length === 1)
    && partsOf(given.op).every(op => op.kind !== 'read' || sourceOf(beside(given, op)).op.kind !== 'get' || op.detail.kind === 'import')
  return isWrittenOut && prependsLocally(options)
}

export function prependsUpdateListener(call: Call): boolean {
  return call.args.length > 2 && mayPrependUpdate(call) && !isTreatedApart(call)
}
