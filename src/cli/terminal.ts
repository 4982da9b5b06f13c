/** The part of a stream that the command uses. */
export interface Output {
  write(text: string | Buffer): unknown
  isTTY?: boolean
  columns?: number
  hasColors?(): boolean
}

export interface Terminal {
  cwd: string
  stdout: Output
  stderr: Output
  stdin?: AsyncIterable<Buffer>
}

/** Spells out control characters, so that a file name or a quote from a file cannot start a line or drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028-\u202E\u2066-\u2069]/gu, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export function oneLine(text: string): string {
  return text.split('\n').map(line => line.trim()).filter(Boolean).join(' ')
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`
}

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ENOENT: 'no such file or directory',
  ENOTDIR: 'no such file or directory',
  ELOOP: 'a loop of symbolic links',
  ENOSPC: 'no space left on the device',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'larger than this process may write',
  EROFS: 'the file system is read-only',
}

/** One line for an error, without its stack. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  if (error.message.startsWith('Maximum call stack size exceeded')) return 'nested too deeply'
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? oneLine(error.message)
}
