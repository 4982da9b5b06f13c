import { spawnSync } from 'node:child_process'

/** Ends a process, and its process group if it leads one. It may have ended already. */
export function endProcessTree(pid: number): void {
  if (process.platform === 'win32') return void spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'])
  for (const target of [-pid, pid]) {
    try {
      process.kill(target, 'SIGKILL')
    } catch {
      // There is no such group or process.
    }
  }
}
