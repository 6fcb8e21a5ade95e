import { describe, expect, it } from 'vitest';
import { getWatchHost, getWatchPatterns, parseWatchTarget } from '../api/watches';

describe("a watch's target", () => {
  it.each([
    ['gitlab:acme', 'gitlab:acme/*'],
    [' GitLab: Acme/ ', 'gitlab:Acme/*'],
    ['gitlab:@jo.doe', 'gitlab:jo.doe/*'],
    ['gitlab:acme/platform/*', 'gitlab:acme/platform/*'],
    ['gitlab:acme/**', 'gitlab:acme/*'],
    ['gitlab:acme/platform/api', 'gitlab:acme/platform/api'],
    ['gitlab.com/acme', 'gitlab:acme/*'],
    ['https://gitlab.com/acme/platform/api/-/pipelines?page=2', 'gitlab:acme/platform/api'],
    ['https://gitlab.com/groups/acme/platform/-/issues', 'gitlab:acme/platform/*'],
    ['https://gitlab.example.com:8443/acme/api.git', 'gitlab:acme/api'],
    ['git@gitlab.com:acme/platform/api.git', 'gitlab:acme/platform/api'],
    ['https://git.example.com/acme/api/-/jobs/1', 'gitlab:acme/api'],
    ['gitlab:https://git.example.com/acme', 'gitlab:acme/*'],
    ['gitlab', 'gitlab/*'],
    ['gitlab/gitlab.js', 'gitlab/gitlab.js'],
    ['https://github.com/gitlab/api', 'gitlab/api'],
  ])('%j is stored as %s, which reads back unchanged', (input, target) => {
    expect([parseWatchTarget(input), parseWatchTarget(target)]).toEqual([target, target]);
  });

  it.each(['gitlab:', 'gitlab:*', 'gitlab:a/../b', 'gitlab:a//b', 'gitlab:a b', 'gitlab:a/b*', 'https://gitlab.com'])(
    '%j is refused',
    (input) => expect(parseWatchTarget(input)).toBeUndefined(),
  );

  it.each([
    ['acme/api', 'GitHub', ['acme/api']],
    ['gitlab:acme/*', 'GitLab', ['acme/*']],
    ['gitlab:acme/platform', 'GitLab', ['acme/platform', 'acme/platform/*']],
  ])('%s is on %s, and covers %j', (target, host, patterns) => {
    expect([getWatchHost(target), getWatchPatterns(target)]).toEqual([host, patterns]);
  });
});
