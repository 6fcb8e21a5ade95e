import { causeOutage, Cleanup, createOctokit, eventually } from '@crowsnest/testing';
import { afterAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

describe('a deleted user', () => {
  it('is no longer the assignee of tickets, causes and issues, and gets the issues back if recovered', async () => {
    const { api } = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'diagnosis', 'content']);
    const [octokit, repo] = [createOctokit(api), { owner: 'admin', repo: 'app' }];
    await api.createUser('mona');
    const paths = [
      `/api/v1/causes/${(await causeOutage(api, 'acme')).id}`,
      `/api/v1/tickets/${(await api.waitForTicket('acme/repo-1')).id}`,
    ];
    for (const path of paths) await api.send('PATCH', path, { assignee: 'mona' });
    await octokit.repos.createForAuthenticatedUser({ name: 'app' });
    await octokit.issues.create({ ...repo, title: 'Hers', assignees: ['mona'] });
    const getAssignees = async () => [
      ...(await Promise.all(paths.map(async (path) => (await api.get(path)).body.assignee))),
      (await octokit.issues.get({ ...repo, issue_number: 1 })).data.assignee?.login ?? null,
    ];
    expect(await getAssignees()).toEqual(['mona', 'mona', 'mona']);

    await api.send('DELETE', '/api/v1/users/mona');
    await eventually(async () => expect(await getAssignees()).toEqual([null, null, null]));
    expect((await octokit.issues.listForRepo({ ...repo, assignee: 'none' })).data).toHaveLength(1);

    await api.post('/api/v1/users/mona/recover');
    await eventually(async () => expect(await getAssignees()).toEqual([null, null, 'mona']));
  });
});
