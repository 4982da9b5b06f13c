import { meta } from '../meta.js'
import { HELP } from './help.js'
import { parseCommand } from './options.js'
import { causeOf, printable, type Terminal } from './terminal.js'

/** Runs `cordis-lint` and gives its exit code. Never rejects. */
export async function main(args: string[], terminal: Terminal): Promise<0 | 1 | 2> {
  const write = (text: string): void => void terminal.stdout.write(text)
  try {
    const command = parseCommand(args, terminal.stdout.isTTY ? 'pretty' : 'stylish')
    // Each command loads only what it needs: ESLint and TypeScript take most of a second.
    switch (command.name) {
      case 'help':
        write(HELP)
        return 0
      case 'version':
        write(`${meta.version}\n`)
        return 0
      case 'verify':
        return await (await import('./commands/verify.js')).verify({ cwd: terminal.cwd, write })
      case 'explain':
        return await (await import('./commands/explain.js')).explain(command.rule, { cwd: terminal.cwd, write })
      case 'init':
        return (await import('./commands/init.js')).init(terminal)
      case 'reload':
        return await (await import('./commands/reload.js')).reload(command.options, terminal)
      case 'lint':
        return await (await import('./commands/lint.js')).lint(command.options, terminal)
    }
  } catch (error) {
    terminal.stderr.write(`cordis-lint: ${printable(causeOf(error))}\n`)
    return 2
  }
}
