// Preloaded into each measured process, to record its peak resident memory in KiB.
process.on('exit', () => {
  process.getBuiltinModule('node:fs').writeFileSync(process.env.PEAK_MEMORY_FILE, String(process.resourceUsage().maxRSS))
})
