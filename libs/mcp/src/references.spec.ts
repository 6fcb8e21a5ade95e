import { describe, expect, it } from 'vitest';
import { parseId, parseIssueReference, parseRepoName, parseScope } from './references';

const ID = '0198c0de-0000-7000-8000-00000000abcd';

describe('references', () => {
  it.each([
    ['Acme/API#12', 'Acme/API', undefined],
    [' `acme/api #12` ', 'acme/api', undefined],
    ['acme/api/issues/12', 'acme/api', undefined],
    ['http://localhost:8080/repos/acme/api/pull/12#issuecomment-7', 'acme/api', undefined],
    ['https://crowsnest.example/api/v3/repos/acme/api/issues/12/comments', 'acme/api', undefined],
    ['https://GitHub.com/acme/api.js/pull/12/files?w=1', 'acme/api.js', 'github.com'],
    ['<www.github.com/acme/api/issues/12>', 'acme/api', 'github.com'],
    ['https://github.com/acme/api/issues/12).', 'acme/api', 'github.com'],
    ['https://api.github.com/repos/acme/api/pulls/12', 'acme/api', 'github.com'],
    ['https://github.com/repos/api/issues/12', 'repos/api', 'github.com'],
    ['https://github.com/acme/api#12', 'acme/api', 'github.com'],
    ['https://git.acme.example:8443/acme/api/issues/12', 'acme/api', 'git.acme.example'],
    ['https://gitlab.com/acme/api/-/issues/12', 'acme/api', 'gitlab.com'],
    ['https://gitlab.com/acme/api/-/merge_requests/12', 'acme/api', 'gitlab.com'],
  ])('%s is issue 12', (input, repo, host) => {
    expect(parseIssueReference(input)).toEqual({ repo, number: 12, host });
  });

  it.each([
    'acme/api',
    '#12',
    '12',
    'acme/api#',
    'acme/shop/api#12',
    '../../issues/12',
    'https://github.com/acme/api/actions/runs/12',
    ID,
  ])('%s is no issue', (input) => expect(parseIssueReference(input)).toBeUndefined());

  it.each([
    ['"acme/api"', 'acme/api'],
    ['git@github.com:acme/api.git', 'acme/api'],
    ['https://github.com/acme/api/actions/runs/12', 'acme/api'],
    ['https://github.com/fleet/api', 'fleet/api'],
    ['https://git.acme.example/acme/api/actions/runs/12', 'acme/api'],
    ['https://gitlab.com/acme/shop/api/-/pipelines/12', 'acme/shop/api'],
    ['gitlab:acme/shop/api', 'acme/shop/api'],
    ['https://crowsnest.example/fleet/acme/shop/api', 'acme/shop/api'],
    ['https://crowsnest.example/repos/acme/api/issues', 'acme/api'],
  ])('%s is the repository %s', (input, name) => {
    expect([parseRepoName(input), parseScope(input)]).toEqual([name, name]);
  });

  it.each([
    ['acme', 'acme/*'],
    ['https://github.com/orgs/acme', 'acme/*'],
    ['https://github.com/acme/*', 'acme/*'],
    ['gitlab:acme/shop/*', 'acme/shop/*'],
    ['acme/web-*', 'acme/web-*'],
    ['*', '*'],
    ['not a name', undefined],
  ])('%s is the scope %s', (input, scope) => expect(parseScope(input)).toBe(scope));

  it('finds an id in a link, in any letter case', () => {
    expect(parseId(`https://crowsnest.example/tickets/${ID.toUpperCase()}?tab=1`)).toBe(ID);
  });
});
