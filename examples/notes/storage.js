// Where a real plugin would touch the disk. The demo records when each of these starts and ends.
export async function saveDrafts() {}
export async function closeDatabase() {}
export async function removeLockFile() {}
export function compact() {}
