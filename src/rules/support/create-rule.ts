// A rule finds its faults in the linked package, as data. The host's tree is needed only to rewrite one.
import { resolve } from 'node:path'
import type { TSESLint } from '@typescript-eslint/utils'
import type { Affected } from '../../cordis/versions.js'
import { isLive } from '../../model/liveness.js'
import { mayDependOnEarlierLoads } from '../../model/next-load.js'
import { groupBy, question } from '../../model/question.js'
import { typesOf, type Types } from '../../model/types.js'
import type { Link } from '../../package/link.js'
import { packageOf } from '../../package/packages.js'
import { Source } from '../../package/summaries.js'
import type { Site } from '../../package/values.js'
import { parseSettings, type Settings } from '../../project/settings.js'
import type { Remedies } from '../../rewrites/edits.js'
import { OpenFile } from '../../rewrites/open-file.js'
import type { FileSummary } from '../../summary/vocabulary.js'

export interface RuleDocs {
  description: string
  /** The level in `recommended`; `strict` for a rule that only that preset turns on. */
  level: 'error' | 'warn' | 'strict'
  /** The releases on which the fault exists. The rule is silent on all others. */
  affects: Affected
}

export interface Finding<MessageId extends string = string> {
  site: Site
  /** What to underline, if not the whole operation. */
  mark?: { start: number, end: number }
  messageId: MessageId
  data?: Record<string, unknown>
  /** Where it is a fault only if the type checker says so. Without types it is not reported. */
  ifTypes?: (types: Types) => boolean
  /** Asked only for the file that is being linted. */
  remedies?: (file: OpenFile) => Remedies<MessageId>
}

export interface CordisRule extends TSESLint.RuleModule<string, [], RuleDocs> {
  findingsIn(link: Link, file: FileSummary): Finding[]
}

interface RuleDefinition<MessageId extends string> {
  meta: TSESLint.RuleMetaDataWithDocs<MessageId, RuleDocs>
  find: (link: Link) => Finding<NoInfer<MessageId>>[]
}

/** The key of the settings by which `cordis-lint` has a file linted although it is a tool's output. */
export const LINT_GENERATED = 'cordis-lint/generated'

const parsedSettings = new Map<string | undefined, Settings>()

/** Equal settings give one object, by which the links are kept. Throws if they are wrong. */
export function settingsOf(raw: unknown): Settings {
  const key = JSON.stringify(raw)
  if (!parsedSettings.has(key)) parsedSettings.set(key, parseSettings(raw))
  return parsedSettings.get(key)!
}

// Only the current file is kept: a WeakMap would carry every tree through the young collector.
let current: { ast: unknown, settings: Settings, file: OpenFile | undefined } | undefined

function open(context: TSESLint.RuleContext<string, []>, settings: Settings): OpenFile | undefined {
  const { sourceCode } = context
  // Markdown, JSON and CSS come with other trees.
  if (sourceCode.ast.type !== 'Program') return undefined
  const path = resolve(context.cwd, context.physicalFilename)
  const found = packageOf(path)
  const own = found.sourceOf(path, sourceCode.text)
  if (own.isGenerated && !context.settings[LINT_GENERATED]) return undefined
  // A host may read what our parser cannot, such as the script of a Vue component.
  const summary =
    own.summary ?? new Source(path, own.text, () => ({ program: sourceCode.ast, comments: sourceCode.getAllComments() })).summary
  const program = sourceCode.parserServices?.program
  return summary && new OpenFile(sourceCode, summary, found.linkOf(summary, settings), program ? typesOf(program) : undefined)
}

function fileOf(context: TSESLint.RuleContext<string, []>): OpenFile | undefined {
  const settings = settingsOf(context.settings.cordis)
  // Told apart by the tree, as oxlint uses one `sourceCode` object for every file.
  if (current?.ast !== context.sourceCode.ast || current.settings !== settings)
    current = { ast: context.sourceCode.ast, settings, file: open(context, settings) }
  return current.file
}

export function createRule<MessageId extends string>({ meta, find }: RuleDefinition<MessageId>): CordisRule {
  const findingsOf = question<void, Map<FileSummary, Finding[]>>(new Map(), link => groupBy(
    find(link).filter(({ site }) => link.runsOnly(site.op, meta.docs.affects) && isLive(link, site)), ({ site }) => site.op.fn.file))
  const findingsIn = (link: Link, file: FileSummary): Finding[] => findingsOf(link).get(file) ?? []
  return {
    meta,
    findingsIn,
    create(context) {
      const file = fileOf(context)
      // A function that is called twice is judged twice, and is still one mistake.
      const reported = new Set<string>()
      for (const { site, mark = site.op, messageId, data, ifTypes, remedies } of file ? findingsIn(file.link, file.summary) : []) {
        const place = `${site.op.start}:${mark.start}:${mark.end}`
        if (reported.has(place) || (ifTypes && !(file!.types && ifTypes(file!.types)))) continue
        reported.add(place)
        const { fix, suggest = [], data: more } = remedies?.(file!) ?? {}
        const safe = suggest.find(each => each.isSafe)?.fix
        context.report({
          loc: { start: context.sourceCode.getLocFromIndex(mark.start), end: context.sourceCode.getLocFromIndex(mark.end) },
          messageId,
          data: { ...data, ...more },
          fix: fix ?? (safe && !mayDependOnEarlierLoads(file!.link, site.op) ? safe : undefined),
          suggest: suggest.flatMap(({ fix: rewrite, messageId: id, data: own }) =>
            rewrite ? [{ messageId: id, data: { ...data, ...more, ...own }, fix: rewrite }] : [],
          ),
        })
      }
      // With no listener, oxlint does not walk the tree.
      return {}
    },
  }
}
