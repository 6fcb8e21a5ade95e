import { readFileSync } from 'node:fs';

const read = (file) => JSON.parse(readFileSync(new URL(file, import.meta.url), 'utf8'));
const { paths } = read('./tsconfig.base.json').compilerOptions;

export default {
  testEnvironment: 'node',
  resolver: `${import.meta.dirname}/tools/jest-resolver.cjs`,
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([name, [file]]) => [`^${name}$`, `${import.meta.dirname}/${file}`]),
  ),
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '^.+\\.ts$': ['@swc/jest', { ...read('./.swcrc'), swcrc: false }] },
};
