import { defineConfig } from 'vitest/config'

/** These download packages from npm. A test file elsewhere joins them by its name. */
const NEED_REGISTRY = ['test/{corpus,package}/**/*.test.ts', 'test/**/*.registry.test.ts']

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
    projects: [
      { extends: true, test: { name: 'offline', include: ['test/**/*.test.ts'], exclude: NEED_REGISTRY } },
      { extends: true, test: { name: 'registry', include: NEED_REGISTRY } },
    ],
  },
})
