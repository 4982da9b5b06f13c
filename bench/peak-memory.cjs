// Preloaded into each measured process and its children, to record the peak resident memory of each in KiB.
const { writeFileSync } = process.getBuiltinModule('node:fs')

const record = () => writeFileSync(`${process.env.PEAK_MEMORY_DIRECTORY}/${process.pid}`, String(process.resourceUsage().maxRSS))

process.on('exit', record)
// A child may be killed before its own exit.
if (process.channel) setInterval(record, 100).unref()
