import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const LIBS = ['type:pure', 'type:lib'];
const TESTS = ['**/*.spec.ts', 'apps/*/src/testing/**/*.ts'];
const IMPURE_MODULES = [
  '@nestjs/*',
  '@aws-sdk/*',
  '@crowsnest/bus',
  '@crowsnest/dynamo',
  '@crowsnest/platform',
  'node:fs',
  'node:http',
  '**/*.service',
  '**/*.store',
];

/** A service never imports another. Only `cli` and `e2e`, the hosts, may import one. */
const boundaries = (alsoAllowed) => [
  'error',
  {
    depConstraints: [
      { sourceTag: 'type:host', onlyDependOnLibsWithTags: ['type:service', 'type:testing', ...LIBS] },
      { sourceTag: 'type:service', onlyDependOnLibsWithTags: [...LIBS, ...alsoAllowed] },
      { sourceTag: 'type:web', onlyDependOnLibsWithTags: ['type:pure'] },
      { sourceTag: 'type:testing', onlyDependOnLibsWithTags: LIBS },
      { sourceTag: 'type:lib', onlyDependOnLibsWithTags: [...LIBS, ...alsoAllowed] },
      {
        sourceTag: 'type:pure',
        onlyDependOnLibsWithTags: ['type:pure'],
        bannedExternalImports: ['@nestjs/*', '@aws-sdk/*', 'kafkajs'],
      },
    ],
  },
];

export default tseslint.config(
  { ignores: ['dist', 'coverage', '.nx', 'test-results'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['apps/e2e/browser/*.js'], languageOptions: { globals: globals.browser } },
  ...nx.configs['flat/base'],
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['**/*.spec.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      '@nx/enforce-module-boundaries': boundaries([]),
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  { files: ['apps/web/src/**/*.ts', 'apps/web/src/**/*.tsx'], extends: [reactHooks.configs.flat.recommended] },
  { files: ['**/*.spec.ts'], extends: [tseslint.configs.recommended] },
  { files: TESTS, rules: { '@nx/enforce-module-boundaries': boundaries(['type:testing']) } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts', '.tsx'] })],
    },
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
  {
    // Domain rules are pure: no framework, no I/O and no clock.
    files: ['apps/*/src/domain/**/*.ts'],
    ignores: TESTS,
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ group: IMPURE_MODULES }] }],
      'no-restricted-syntax': [
        'error',
        { selector: 'NewExpression[callee.name="Date"][arguments.length=0]', message: 'Pass the time in.' },
        { selector: 'MemberExpression[object.name="Date"][property.name="now"]', message: 'Pass the time in.' },
      ],
    },
  },
);
