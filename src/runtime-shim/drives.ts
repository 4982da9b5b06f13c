// Ways to drive a plugin that several proofs share.
import type { Host } from './host.js'

export async function loadAndUnload(host: Host): Promise<void> {
  await host.load()
  await host.unload()
}

export async function enableTwice(host: Host): Promise<void> {
  await host.load()
  await host.unload()
  await host.load()
}

export async function tickAroundUnload(host: Host): Promise<void> {
  await host.load()
  await host.tick()
  await host.unload()
  await host.tick()
}

export async function loadBesideWebServer(host: Host): Promise<void> {
  await host.provide('webServer', {})
  await host.load()
}
