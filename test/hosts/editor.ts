import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { createMessageConnection, StreamMessageReader, StreamMessageWriter, type MessageConnection } from 'vscode-jsonrpc/node'
import { USER_ENV } from '../package/shell.js'

interface Position { line: number, character: number }
interface Range { start: Position, end: Position }
interface TextEdit { range: Range, newText: string }
interface WorkspaceEdit { changes?: Record<string, TextEdit[]>, documentChanges?: { edits: TextEdit[] }[] }

export interface Diagnostic { range: Range, code: string, message: string }
export interface CodeAction { title: string, edit?: WorkspaceEdit, command?: { command: string, arguments: unknown[] } }

const CAPABILITIES = {
  workspace: { applyEdit: true, configuration: true, workspaceFolders: true, diagnostics: { refreshSupport: true } },
  textDocument: { diagnostic: {}, codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ['quickfix'] } } } },
}

/** The client's side of the language server protocol, for one open file. It never saves. */
export class Editor {
  text = ''
  private uri = ''
  private version = 0
  private readonly server: ChildProcess
  private readonly connection: MessageConnection

  /** `settings` answers the server's requests for its configuration. */
  constructor(private readonly project: string, args: string[], settings: object) {
    this.server = spawn(process.execPath, args, { cwd: project, env: USER_ENV, stdio: ['pipe', 'pipe', 'inherit'] })
    this.connection = createMessageConnection(new StreamMessageReader(this.server.stdout!), new StreamMessageWriter(this.server.stdin!))
    this.connection.onRequest(() => null)
    this.connection.onRequest('workspace/configuration', ({ items }: { items: unknown[] }) => items.map(() => settings))
    this.connection.onRequest('workspace/applyEdit', async ({ edit }: { edit: WorkspaceEdit }) => {
      await this.applyEdit(edit)
      return { applied: true }
    })
    // Rejects what is still waiting, so that a crash fails the test at once.
    this.server.on('close', () => this.connection.dispose())
    this.connection.listen()
  }

  async start(): Promise<void> {
    const uri = pathToFileURL(this.project).href
    await this.connection.sendRequest('initialize', { processId: process.pid, rootUri: uri, workspaceFolders: [{ uri, name: 'project' }], capabilities: CAPABILITIES })
    await this.connection.sendNotification('initialized', {})
  }

  async stop(): Promise<void> {
    if (this.server.exitCode === null && this.server.kill()) await once(this.server, 'close')
  }

  async open(file: string): Promise<void> {
    if (this.uri) await this.connection.sendNotification('textDocument/didClose', { textDocument: { uri: this.uri } })
    this.uri = pathToFileURL(join(this.project, file)).href
    this.text = readFileSync(join(this.project, file), 'utf8')
    const languageId = file.endsWith('.ts') ? 'typescript' : 'javascript'
    await this.connection.sendNotification('textDocument/didOpen', { textDocument: { uri: this.uri, languageId, version: ++this.version, text: this.text } })
  }

  type(text: string): Promise<void> {
    this.text = text
    return this.connection.sendNotification('textDocument/didChange', { textDocument: { uri: this.uri, version: ++this.version }, contentChanges: [{ text }] })
  }

  async diagnostics(): Promise<Diagnostic[]> {
    const { items } = await this.connection.sendRequest<{ items: Diagnostic[] }>('textDocument/diagnostic', { textDocument: { uri: this.uri } })
    return items
  }

  quickFixes(diagnostic: Diagnostic): Promise<CodeAction[]> {
    const context = { diagnostics: [diagnostic], only: ['quickfix'] }
    return this.connection.sendRequest('textDocument/codeAction', { textDocument: { uri: this.uri }, range: diagnostic.range, context })
  }

  /** What an editor does for `editor.codeActionsOnSave`. */
  async fixAll(kind: string): Promise<void> {
    const range = { start: { line: 0, character: 0 }, end: { line: this.text.split('\n').length - 1, character: 0 } }
    const context = { diagnostics: await this.diagnostics(), only: [kind] }
    const actions = await this.connection.sendRequest<CodeAction[] | null>('textDocument/codeAction', { textDocument: { uri: this.uri }, range, context })
    for (const action of actions ?? []) await this.apply(action)
  }

  async apply({ edit, command }: CodeAction): Promise<void> {
    if (edit) await this.applyEdit(edit)
    else await this.connection.sendRequest('workspace/executeCommand', command)
  }

  textIn({ start, end }: Range): string {
    return this.text.slice(this.offsetOf(start), this.offsetOf(end))
  }

  private offsetOf({ line, character }: Position): number {
    return this.text.split('\n').slice(0, line).reduce((offset, text) => offset + text.length + 1, character)
  }

  private applyEdit({ changes = {}, documentChanges = [] }: WorkspaceEdit): Promise<void> {
    const edits = [...Object.values(changes).flat(), ...documentChanges.flatMap(change => change.edits)]
      .map(({ range, newText }) => ({ start: this.offsetOf(range.start), end: this.offsetOf(range.end), newText }))
      .sort((a, b) => b.start - a.start)
    return this.type(edits.reduce((text, { start, end, newText }) => text.slice(0, start) + newText + text.slice(end), this.text))
  }
}
