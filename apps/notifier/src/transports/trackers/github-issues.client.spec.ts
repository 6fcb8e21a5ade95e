import { expect, it } from 'vitest';
import { getApiUrl } from './github-issues.client';

it.each([
  ['https://github.com', 'https://api.github.com'],
  ['https://api.github.com', 'https://api.github.com'],
  ['https://acme.ghe.com', 'https://api.acme.ghe.com'],
  ['https://git.acme.example', 'https://git.acme.example/api/v3'],
  ['https://git.acme.example/api/v3', 'https://git.acme.example/api/v3'],
])('the API of %s is at %s', (site, api) => {
  expect(getApiUrl(site)).toBe(api);
});
