import { expect, it } from 'vitest';
import { isSubscribed } from './channel';

it.each([
  ['acme/*', 'acme/api', true],
  ['acme/*', 'ACME/web-*', true],
  ['acme/*', '*/api', true],
  ['acme/*', 'ac*-service', true],
  ['acme/api', '*/api', true],
  ['acme/*', 'acme-labs/*', false],
  ['acme/*', 'other/api', false],
  ['gitlab:acme/*', 'acme/platform/*', true],
  ['gitlab:acme/platform', 'acme/platform/api', true],
  ['gitlab:acme/*', 'other/*', false],
  ['acme/api', 'acme/web-*', false],
])('a watch on %s concerns a channel for %s: %s', (target, pattern, isWanted) => {
  const channel = { isEnabled: true, events: ['watch'], repos: [pattern], teams: ['web'] };
  expect(isSubscribed(channel, { event: 'watch', repo: target, team: null, watch: { target } })).toBe(isWanted);
});
