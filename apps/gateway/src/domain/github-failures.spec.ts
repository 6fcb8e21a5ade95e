import { describe, expect, it } from 'vitest';
import { listGithubFailures } from './github-failures';

function workflow(source, host, fields) {
  const repoUrl = host && `https://${host}/acme/api`;
  const diagnosis = { headline: `${source} fails` };
  return {
    source,
    workflowName: 'CI',
    repoUrl,
    runUrl: 'https://ci.example/1',
    firstRedCommit: source,
    diagnosis,
    ...fields,
  };
}
const list = (...redWorkflows) => listGithubFailures({ ...redWorkflows[0], message: 'It broke\nbadly', redWorkflows });

describe("a ticket's failures on GitHub", () => {
  it.each(['gitlab-ci', 'gitea-actions', 'forgejo-actions'])('leave out %s, even on the same host', (source) => {
    expect(list(workflow(source, 'github.com'))).toEqual([]);
  });

  it('take nothing from a GitLab repository of the same name that failed later', () => {
    expect(
      list(workflow('gitlab-ci', 'gitlab.com'), workflow('github-actions', 'github.com', { diagnosis: undefined })),
    ).toEqual([{ host: 'github.com', firstRedCommits: ['github-actions'], headline: undefined }]);
  });

  it('keep the hosts of other CI systems apart', () => {
    expect(list(workflow('jenkins', 'gitlab.com'), workflow('circleci', 'github.com'))).toEqual([
      { host: 'gitlab.com', firstRedCommits: ['jenkins'], headline: 'jenkins fails' },
      { host: 'github.com', firstRedCommits: ['circleci'], headline: 'circleci fails' },
    ]);
  });

  it('have no host if no run has named one', () => {
    expect(list(workflow('custom', undefined, { diagnosis: undefined }))).toEqual([
      { host: undefined, firstRedCommits: ['custom'], headline: 'It broke' },
    ]);
    expect(list(workflow('github-actions', 'github.com', { runUrl: null }))[0].host).toBeUndefined();
  });

  it('are the latest one once nothing is red', () => {
    const ticket = { ...workflow('jenkins', 'github.com', { firstRedCommit: undefined }), redWorkflows: [] };
    expect(listGithubFailures(ticket)).toEqual([
      { host: 'github.com', firstRedCommits: [], headline: 'jenkins fails' },
    ]);
  });
});
