/** Tags a block of TypeScript, and takes off the indentation that it has in the proof's file. */
export function ts([text = '']: TemplateStringsArray): string {
  const indent = /^\n( *)/.exec(text)?.[1] ?? ''
  return text.replaceAll(`\n${indent}`, '\n').trim()
}
