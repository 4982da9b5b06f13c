import { expect, it } from 'vitest'
import { parseSettings } from '../../src/project/settings.js'

it('tells no settings from empty ones', () => {
  expect([parseSettings(undefined).given, parseSettings({}).given]).toEqual([false, true])
})

it('reads services and their methods', () => {
  const { services, registrations } = parseSettings({ services: { routes: { untied: ['add', 'admin.add'], tied: ['use'] }, clock: {} } })
  expect([...services]).toEqual(['routes', 'clock'])
  expect(Object.fromEntries(registrations)).toEqual({ 'routes.add': 'untied', 'routes.admin.add': 'untied', 'routes.use': 'tied' })
})

it.each([
  ['3.2.0', ['3.18.1']],
  ['4.0.0-rc.9', ['4.0.0-rc.8']],
  ['4.0.9', ['4.0.4']],
])('takes the unproven version %s for its nearest', (version, releases) => {
  expect(parseSettings({ version }).version!.releases.map(release => release.version)).toEqual(releases)
})

it.each([
  [4, 'settings.cordis must be an object with the optional keys "version" and "services", but it is 4.'],
  [null, 'settings.cordis must be an object with the optional keys "version" and "services", but it is null.'],
  [{ verison: 4 }, 'settings.cordis.verison must be left out (the keys are "version" and "services"), but it is 4.'],
  [{ version: 2 }, 'settings.cordis.version must be 3, 4 or an exact Cordis version such as "4.0.4", but it is 2.'],
  [{ version: '^4.0.0' }, 'but it is "^4.0.0".'],
  [{ version: [4] }, 'but it is [4].'],
  [{ services: ['routes'] }, 'settings.cordis.services must be an object such as'],
  [{ services: { routes: ['add'] } }, 'settings.cordis.services.routes must be an object with the optional keys "tied" and "untied"'],
  [{ services: { routes: { untied: 'add' } } }, 'settings.cordis.services.routes.untied must be a list of method names, but it is "add".'],
  [{ services: { routes: { tied: [''] } } }, 'settings.cordis.services.routes.tied must be a list of method names'],
  [{ services: { routes: { tied: ['add'], untied: ['add'] } } }, 'settings.cordis.services.routes must not list "add" as both tied and untied'],
])('rejects %j', (settings, message) => {
  expect(() => parseSettings(settings)).toThrow(message)
})

it('leaves stack frames out of its error, which ESLint prints whole', () => {
  expect(() => parseSettings(4)).toThrow(expect.objectContaining({ stack: expect.not.stringContaining('\n') }))
})
