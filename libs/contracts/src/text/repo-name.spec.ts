import { describe, expect, it } from 'vitest';
import { isRepoAllowed, matchesPattern } from './patterns';
import { parseRepo } from './repo-name';

describe('parseRepo', () => {
  it.each([
    [' Acme/API ', 'Acme/API', undefined],
    ['/acme/api/', 'acme/api', undefined],
    ['acme / api', 'acme/api', undefined],
    ['group/sub.group/api', 'group/sub.group/api', undefined],
    ['https://github.com/acme/api.git', 'acme/api', 'github.com'],
    ['https://x-access-token:secret@www.GitHub.com/acme/api?tab=readme#top', 'acme/api', 'github.com'],
    ['https://github.com/acme/api/actions/runs/9', 'acme/api', 'github.com'],
    ['github.com/acme/api', 'acme/api', 'github.com'],
    ['git@github.com:acme/api.git', 'acme/api', 'github.com'],
    ['ssh://git@git.example:2222/group/sub/api.git', 'group/sub/api', 'git.example'],
    ['https://gitlab.com/group/sub/api/-/pipelines/7', 'group/sub/api', 'gitlab.com'],
    ['https://git.example/caf%C3%A9/api', 'café/api', 'git.example'],
    ['https://acme@dev.azure.com/acme/My%20Project/_git/api/pullrequest/1', 'acme/My-Project/api', 'dev.azure.com'],
    ['cafe\u0301/api', 'café/api', undefined],
    ['file:///acme/api', 'acme/api', undefined],
  ])('reads %j', (input, name, host) => {
    expect(parseRepo(input)).toEqual({ name, host });
  });

  it.each([
    '',
    'api',
    'acme//api',
    'acme/..',
    'acme/a#b',
    'acme/a b',
    'acme/a\u0000',
    'https://github.com/acme',
    'https://x/%zz/y',
    `acme/${'a'.repeat(251)}`,
    `https://${'a'.repeat(256)}/acme/api`,
  ])('refuses %j', (input) => {
    expect(parseRepo(input)).toBeUndefined();
  });
});

describe('patterns', () => {
  it.each([
    ['release/*', 'release/1.2/hotfix', true],
    ['release/*', 'prerelease/1', false],
    ['*-lts', 'v20-lts', true],
    ['a*a', 'a', false],
    ['a*b*c', 'a-c-b', false],
    ['v1.0', 'v1x0', false],
    [`${'a*'.repeat(100)}b`, 'a'.repeat(250), false],
  ])('%s against %s is %s', (pattern, text, fits) => {
    expect(matchesPattern(pattern, text)).toBe(fits);
  });

  it('limits repositories in any letter case, and not at all without patterns', () => {
    expect(isRepoAllowed(['Acme/*'], 'ACME/api')).toBe(true);
    expect(isRepoAllowed(['acme/*'], 'acme-labs/api')).toBe(false);
    expect(isRepoAllowed(undefined, 'any/thing')).toBe(true);
  });
});
