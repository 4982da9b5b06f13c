import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { ESLint, Linter } from 'eslint'
import { meta } from '../../meta.js'
import { isInside, routeFrom } from '../../project/paths.js'
import { printable } from '../terminal.js'
import { relatedPlaces } from './message.js'
import { ruleTexts, UNUSED_DIRECTIVE } from './sarif-rules.js'

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json'
const ROOT_ID = '%SRCROOT%'

/** A SARIF 2.1.0 log. A file that could not be linted is a notification about the run, not a result. */
export function formatSarif(results: ESLint.LintResult[], root: string): string {
  const locationOf = (path: string, region: object): object =>
    ({ physicalLocation: { artifactLocation: artifactLocation(path, root), region } })
  const entries = results.flatMap(({ filePath, messages }) => messages.map(message => {
    const related = relatedPlaces(message.message, filePath).map(({ path, line }, id) => ({ id, ...locationOf(path, { startLine: line }) }))
    return {
      ruleId: message.ruleId ?? (message.fatal ? undefined : UNUSED_DIRECTIVE),
      level: message.severity === 2 ? 'error' : 'warning',
      message: { text: plainText(message.message) },
      locations: [locationOf(filePath, regionOf(message))],
      relatedLocations: related.length > 0 && !message.fatal ? related : undefined,
    }
  }))
  const descriptors = ruleTexts(new Set(entries.map(entry => entry.ruleId))).map(({ id, short, full, help, level }) => ({
    id,
    shortDescription: { text: plainText(short) },
    fullDescription: { text: plainText(full) },
    help: { text: plainText(help), markdown: help },
    defaultConfiguration: { level: level === 'warn' ? 'warning' : 'error', enabled: level !== 'strict' },
  }))
  const notifications = entries.filter(entry => !entry.ruleId)
  const run = {
    tool: { driver: { name: 'cordis-lint', version: meta.version, rules: descriptors } },
    invocations: [{ executionSuccessful: results.length > 0 && notifications.length === 0, toolExecutionNotifications: notifications }],
    originalUriBaseIds: { [ROOT_ID]: { uri: fileUri(join(root, '/')) } },
    columnKind: 'utf16CodeUnits',
    results: entries.filter(entry => entry.ruleId),
  }
  return `${JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, undefined, 2).replace(/[^\n]+/g, printable)}\n`
}

/** In a SARIF message, braces make a placeholder and square brackets a link. */
function plainText(text: string): string {
  return text.replace(/[{}]/g, '$&$&').replace(/[\\[\]]/g, '\\$&')
}

function artifactLocation(path: string, root: string): { uri: string, uriBaseId?: string } {
  if (!isInside(root, path)) return { uri: fileUri(path) }
  return { uri: routeFrom(root, path).split('/').map(encodeURIComponent).join('/'), uriBaseId: ROOT_ID }
}

/** A URL may hold these characters as they are, but a URI may not. */
function fileUri(path: string): string {
  return pathToFileURL(path).href.replace(/[[\]^|]/g, encodeURIComponent)
}

function regionOf({ line, column, endLine, endColumn }: Linter.LintMessage): Record<string, number | undefined> {
  return { startLine: line, startColumn: column, endLine, endColumn }
}
