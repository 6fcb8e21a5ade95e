import type { TrackedRepository } from '@crowsnest/contracts';
import { DAY_MS } from '@crowsnest/utils';
import { range } from 'es-toolkit/math';
import { asUser, send, waitForResponse, type SampleContext, type SampleRequests } from './context';

export async function fillMomentum({ admin, member, github }: SampleContext): Promise<SampleRequests> {
  const getTime = (daysAgo: number): string => new Date(Date.now() - daysAgo * DAY_MS).toISOString();
  const getDate = (daysAgo: number): string => getTime(daysAgo).slice(0, 10);

  // An imported repository has a provisional id, which must still lead to it once it is tracked.
  await send(admin, 'POST', '/api/v1/star-metrics/import', `date,repo,stars\n${getDate(300)},stars/comet,10`);
  const [imported] = await admin.all<TrackedRepository>('/api/v1/repositories?repo=stars/comet');
  const comet = github.addRepo({
    name: 'stars/comet',
    stars: 1_500,
    history: Object.fromEntries(range(200).map((daysAgo) => [getDate(daysAgo), daysAgo === 1 ? 600 : 4])),
    issues: [{ createdAt: getTime(5) }, { createdAt: getTime(4), closedAt: getTime(2), isPull: true }],
    releases: [{ id: 11, tag: 'v1.0.0', publishedAt: getTime(20) }],
  });
  github.addUser({ login: 'stargazer', starred: [comet] });
  await send(member, 'POST', '/api/v1/starred/sync', { login: 'stargazer' });

  const radar = await send(member, 'POST', '/api/v1/radars', {
    name: 'Stars',
    source: { starredBy: 'stargazer', limit: 5 },
    releaseLevel: 'minor',
    channels: ['fleet'],
    digestChannels: ['weekly'],
  });
  const repository = `/api/v1/repositories/${comet.id}`;
  await waitForResponse(member, repository, { syncState: 'synced' });
  comet.releases.unshift({ id: 12, tag: 'v2.0.0', publishedAt: getTime(0), body: 'Ünïcode' });
  await send(member, 'POST', `${repository}/refresh`);
  await waitForResponse(member, '/api/v1/activity', { items: [{ type: 'release', releaseLevel: 'major' }] });
  const feed = await send<{ url: string }>(member, 'POST', `/api/v1/radars/${radar.id}/feed`);
  const chart = await send<{ url: string }>(member, 'POST', '/api/v1/charts', { repos: [comet.name] });
  return [
    ...asUser(member, [
      '/api/v1/radars',
      `/api/v1/radars/${radar.id}/repos`,
      '/api/v1/starred',
      '/api/v1/activity',
      '/api/v1/charts',
      `/api/v1/repositories/${imported?.githubRepoId}`,
      ...['stars', 'weekly-stars', 'issues', 'releases'].map((name) => `${repository}/${name}`),
    ]),
    ...[feed, chart].map(({ url }) => ({ path: new URL(url).pathname, headers: {} })),
  ];
}
