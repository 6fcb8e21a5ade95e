/** A small sample of each service's data, written and read back through the public API. `full-sample` adds the rest. */
import type { IssuedToken, Radar, TrackedRepository } from '@crowsnest/contracts';
import {
  buildJunitReport,
  causeOutage,
  eventually,
  NO_GITHUB,
  type Api,
  type ApiResponse,
  type FakeGithub,
} from '@crowsnest/testing';
import { DAY_MS } from '@crowsnest/utils';

export interface Sample {
  /** The token of the member who wrote the sample. */
  readonly token: string;
  readonly paths: readonly string[];
}

export const SAMPLE_SETTINGS = { CROWSNEST_PUBLIC_URL: 'https://crowsnest.example' };

const SAMPLE_RUN = {
  repo: 'acme/api',
  status: 'failure',
  workflowName: 'CI',
  runId: 1,
  runNumber: 1,
  message: 'Ünï\u2028code 🚀',
};

const NOTES = '/api/v3/repos/mona/notes';

export async function fillSample(admin: Api, github: FakeGithub, now: Date): Promise<Sample> {
  const done = async <Body>(answer: Promise<ApiResponse<Body>>): Promise<Body> => {
    const { status, body } = await answer;
    if (status >= 300) throw new Error(`The sample was refused: ${JSON.stringify(body)}`);
    return body;
  };
  const mona = await admin.createUser('mona');
  await done(admin.post<IssuedToken>('/api/v1/tokens', { name: 'ci', role: 'producer', repos: ['acme/*'] }));
  await done(admin.send('PUT', '/api/v1/policy?repo=acme/*', { team: 'core', autoResolve: true }));
  await done(mona.post('/api/v1/badges', { repo: 'acme/*' }));
  await done(
    admin.report([
      SAMPLE_RUN,
      { ...SAMPLE_RUN, repo: 'acme/web' },
      { ...SAMPLE_RUN, repo: 'acme/web', status: 'success', runId: 2, runNumber: 2 },
    ]),
  );
  await done(admin.post('/api/v1/log-rules', { pattern: 'no free seat', title: 'Licenses' }));
  await done(admin.post('/api/v1/logs?repo=acme/api&runId=1&job=build', 'starting\nno free seat for ünï'));
  await done(
    admin.post(
      '/api/v1/test-reports?repo=acme/api&runId=1&commit=a',
      buildJunitReport({ totals: 'flaky', adds: null }),
    ),
  );
  const { id, discussion } = await eventually(async () => {
    const ticket = await admin.waitForDiscussedTicket('acme/api');
    if (!ticket.diagnosis) throw new Error('The ticket has no diagnosis yet');
    return ticket;
  });
  await admin.waitForDiscussedTicket('acme/web');
  await done(mona.send('PATCH', `/api/v1/tickets/${id}`, { assignee: 'mona' }));
  const incident = `/api/v3/repos/${discussion?.repo}/issues/${discussion?.number}`;
  await eventually(async () => {
    if (!(await mona.get<{ assignee: unknown }>(incident)).body.assignee) throw new Error('The discussion is behind');
  });
  const cause = await causeOutage(admin, 'outage');
  await done(mona.send('PATCH', `/api/v1/causes/${cause.id}`, { note: 'Ünder repair', assignee: 'mona' }));
  for (const { repo } of await admin.tickets('owner=outage')) await admin.waitForDiscussedTicket(repo);
  await done(admin.post('/api/v1/channels', { kind: 'webhook', name: 'builds', url: NO_GITHUB, events: ['release'] }));

  await done(mona.post('/api/v3/user/repos', { name: 'notes', private: true }));
  await done(mona.post(`${NOTES}/issues`, { title: 'A typo', body: 'In step 3', labels: ['docs'] }));
  await done(mona.post(`${NOTES}/issues/1/comments`, { body: 'And in step 4' }));
  await done(mona.post(`${NOTES}/issues/1/reactions`, { content: 'eyes' }));
  await done(mona.post(`${NOTES}/pulls`, { title: 'Mend it', head: 'typo', base: 'main' }));
  await done(mona.send('PUT', '/api/v3/user/starred/mona/notes'));

  const daysAgo = (days: number): string => new Date(now.getTime() - days * DAY_MS).toISOString();
  const tracked = github.addRepo({ name: 'acme/rising', releases: [{ id: 1, tag: 'v1', publishedAt: daysAgo(3) }] });
  const radar = await done(mona.post<Radar>('/api/v1/radars', { name: 'Tools', channels: ['builds'] }));
  await done(mona.post(`/api/v1/radars/${radar.id}/repos`, { repo: tracked.name }));
  await done(mona.post(`/api/v1/radars/${radar.id}/feed`));
  await done(mona.post('/api/v1/charts', { repos: [tracked.name] }));
  const [hidden] = ['hidden', 'chosen'].map((name) => github.addRepo({ name: `scouted/${name}` }));
  const scouted = await done(mona.post<Radar>('/api/v1/radars', { name: 'Scouted', source: { owner: 'scouted' } }));
  await eventually(() => done(mona.send('DELETE', `/api/v1/radars/${scouted.id}/repos/${hidden?.id}`)));
  await done(
    admin.post(
      '/api/v1/star-metrics/import',
      `date,repo,stars\n${[9, 6, 5].map((days) => `${daysAgo(days).slice(0, 10)},acme/old,${1_000 - days * days}`).join('\n')}`,
    ),
  );
  const [imported] = await mona.all<TrackedRepository>('/api/v1/repositories?repo=acme/old');

  const own = [
    'me',
    'members',
    'tokens',
    'tickets?repo=acme/api',
    `tickets/${id}/history`,
    `tickets/${id}/episodes`,
    'tickets?status=done',
    'workflows?repo=acme/api',
    'policy/rules',
    'diagnoses',
    'tests?flaky=true',
    'log-rules',
    'causes',
    `causes/${cause.id}`,
    `tickets?cause=${cause.id}&sort=failures`,
    'tickets/filters',
    'coverage',
    'badges',
    'channels',
    'radars',
    `radars/${radar.id}/repos`,
    `radars/${scouted.id}/hidden`,
    'charts',
    `repositories/${imported?.githubRepoId}/weekly-stars`,
    `repositories/${imported?.githubRepoId}/stars`,
    `repositories/${tracked.id}/releases`,
  ];
  const hosted = [
    '',
    '/issues?state=all',
    '/issues/1/comments',
    '/issues/1/reactions',
    '/pulls',
    '/labels',
    '/stargazers',
  ];
  return {
    token: mona.token ?? '',
    paths: [...own.map((path) => `/api/v1/${path}`), ...hosted.map((path) => NOTES + path), `${incident}/comments`],
  };
}

export async function readSampleResponses(api: Api, { token, paths }: Sample): Promise<Record<string, unknown>> {
  const answers: Record<string, unknown> = {};
  for (const path of paths) {
    const { status, body } = await api.as(token).get(path);
    if (status !== 200 || /^(\[\]|\{"items":\[\].*)$/.test(JSON.stringify(body)))
      throw new Error(`${path} answered ${status} ${JSON.stringify(body)}`);
    // These fields change with time, so they are left out.
    answers[path] = JSON.parse(
      JSON.stringify(body, (name, value: unknown) =>
        name === 'ageSeconds' || name === 'lastUsedAt' ? undefined : value,
      ),
    );
  }
  return answers;
}

/** Makes changes that succeed only if the counters and the deduplication state were kept too. */
export async function continueUsingSample(admin: Api, { token }: Sample): Promise<Record<string, unknown>> {
  await admin.report([SAMPLE_RUN, { ...SAMPLE_RUN, runId: 5, runNumber: 5 }]);
  await admin.waitUntilApplied('acme/api');
  const issue = await admin.as(token).post<{ number: number }>(`${NOTES}/issues`, { title: 'Another' });
  const imported = await admin.post(
    '/api/v1/star-metrics/import',
    `date,repo,stars\n${(await admin.waitForTicket('acme/api')).updatedAt.slice(0, 10)},acme/another,5`,
  );
  return {
    failures: (await admin.waitForTicket('acme/api')).occurrenceCount,
    issueNumber: issue.body.number,
    importStatus: imported.status,
  };
}

export const EXPECTED_AFTER_CONTINUING = { failures: 2, issueNumber: 3, importStatus: 200 };
