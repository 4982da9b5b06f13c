import js from '@eslint/js'
import { defineConfig, globalIgnores } from 'eslint/config'
import eslintPlugin from 'eslint-plugin-eslint-plugin'
import globals from 'globals'
import tseslint from 'typescript-eslint'

export default defineConfig(
  globalIgnores(['dist']),
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'max-len': ['error', { code: 140, ignoreRegExpLiterals: true, ignorePattern: '^\\s*[\\w\'-]+: \'.*\',$' }],
      // Node types are compared as strings: the enum would load typescript-eslint at run time.
      '@typescript-eslint/no-unsafe-enum-comparison': 'off',
    },
  },
  {
    files: ['src/rules/*.ts'],
    extends: [eslintPlugin.configs.recommended],
  },
  ...importsGoOneWay(['cli', 'rules', 'rewrites', 'model', 'package', 'summary', 'syntax', 'project', 'cordis']),
)

/** Each layer may import only those after it, and only the first may load the shim, ESLint or TypeScript. */
function importsGoOneWay(layers) {
  return layers.slice(1).map((layer, index) => ({
    files: [`src/${layer}/**/*.ts`],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', {
        patterns: [
          { group: [...layers.slice(0, index + 1), 'runtime-shim', 'reload', 'testing'].map(name => `../**/${name}/**`) },
          { regex: '^(eslint|typescript|@typescript-eslint/.*)$', allowTypeImports: true },
        ],
      }],
    },
  }))
}
