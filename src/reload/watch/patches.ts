import { latched, type Ledger } from './ledger.js'

/** Enters each function that the plugin puts in the place of a service's method. One that a cleanup puts there is the original. */
export function watchPatches(ledger: Ledger, service: object, key: string, path: string): void {
  const own = Object.getOwnPropertyDescriptor(service, key)
  if (!own?.configurable || !own.writable) return
  let current: unknown = own.value
  const get = (): unknown => current
  const set = (method: unknown): void => {
    const [previous, scope] = [current, ledger.origins.scope]
    current = method
    if (scope?.owner !== 'plugin' || scope.service || scope.cleanup !== undefined || method === own.value) return
    const origin = ledger.origins.here(scope)
    ledger.held.add({
      kind: 'registration',
      origin,
      rule: 'no-unowned-resource',
      grace: 0,
      describe: () => `this function is still in the place of \`${path}\``,
      advice: 'Put the original back in the cleanup of a `ctx.effect`.',
      maker: () => ledger.requesterOf(origin),
      isAlive: latched(() => Reflect.get(service, key) === method),
      release: () => { if (current === method) current = previous },
    })
  }
  Object.defineProperty(service, key, { get, set })
  ledger.onClose(() => {
    if (Object.getOwnPropertyDescriptor(service, key)?.get === get) Object.defineProperty(service, key, { ...own, value: current })
  })
}
