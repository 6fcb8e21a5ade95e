import { Cleanup, startService } from '@crowsnest/platform';
import { afterAll, expect, it } from 'vitest';
import { contentService } from '../app.module';
import { MirrorFixture } from '../testing/mirror-fixture';
import { MirrorSyncJob } from './sync/mirror-sync.job';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

it('copies everything once, even if two replicas import at the same time', async () => {
  const fixture = await MirrorFixture.start(cleanup);
  const { api, github, service } = fixture;
  const otherJob = (await startService(contentService, { ...service.host, cleanup })).get(MirrorSyncJob);
  await otherJob.stop();
  const { name, content } = github.addContentRepo();
  for (let count = 0; count < 60; count++) content.addComment(content.addThread());
  const { id } = (await api.post('/api/v1/mirrors', { target: name })).body;

  await Promise.all([fixture.sync(), otherJob.run(new AbortController().signal)]);
  service.clock.advance({ minutes: 1 });
  await otherJob.run(new AbortController().signal);
  expect((await api.get(`/api/v1/mirrors/${id}`)).body).toMatchObject({
    status: 'ok',
    repoCount: 1,
    issueCount: 60,
    commentCount: 60,
  });
  expect((await fixture.list(name, 'issues')).map(({ comments }) => comments)).toEqual(Array(60).fill(1));
});
