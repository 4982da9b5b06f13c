import { createTwoFilesPatch, OMIT_HEADERS } from 'diff'
import { routeFrom } from '../../project/paths.js'
import type { Fixed } from '../outcome.js'
import { printable, type Terminal } from '../terminal.js'

/** A unified diff that `git apply` and `patch -p1` take in the working directory. */
export function formatPatch(files: Fixed[], { cwd, stdout }: Terminal): string {
  const patch = files.map(({ path, before, after }) => {
    const [from, to] = ['a', 'b'].map(side => headerName(`${side}/${routeFrom(cwd, path)}`))
    return `--- ${from}\n+++ ${to}\n${createTwoFilesPatch('', '', before, after, '', '', { context: 3, headerOptions: OMIT_HEADERS })}`
  }).join('')
  // In a pipe every byte has to stay, or the patch would not apply.
  return stdout.isTTY ? patch.replace(/[^\t\r\n]+|\r(?!\n)/g, printable) : patch
}

/** As Git writes it: in quotes if it has special characters, and ended by a tab if it has spaces. */
function headerName(name: string): string {
  const octal = (character: string): string => Array.from(Buffer.from(character), byte => `\\${byte.toString(8).padStart(3, '0')}`).join('')
  const escaped = name.replace(/[\p{Cc}"\\]/gu, octal)
  if (escaped !== name) return `"${escaped}"`
  return name.includes(' ') ? `${name}\t` : name
}
