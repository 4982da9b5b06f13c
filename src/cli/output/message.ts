// The parts of a report's message, which reads "Consequence. Remedy." and may name a place as "(path.ts:12)".
import { dirname, resolve } from 'node:path'
import { statOf } from '../../project/file-cache.js'
import { SOURCE_FILE } from '../../project/walk.js'

export interface Place {
  path: string
  line: number
}

const PLACE = /\(((?:[^()\n]|\([^()\n]*\))+):(\d+)\)/g

/** Blanks quoted code, whose full stops and brackets are not the message's own. Offsets stay. */
function proseOf(message: string): string {
  return message.replace(/`[^`]*`/g, code => '`'.repeat(code.length))
}

export function splitMessage(message: string): { consequence: string, remedy: string } {
  const end = proseOf(message).search(/(?<=[.?]) (?=[A-Z`])/)
  return end < 0 ? { consequence: message, remedy: '' } : { consequence: message.slice(0, end), remedy: message.slice(end + 1) }
}

/** The places that a message about `filePath` names, where they exist. */
export function relatedPlaces(message: string, filePath: string): Place[] {
  return [...proseOf(message).matchAll(PLACE)]
    .map(([, path = '', line]) => ({ path: resolve(dirname(filePath), path), line: Number(line) }))
    .filter(({ path, line }) => line > 0 && SOURCE_FILE.test(path) && statOf(path)?.isFile())
}
