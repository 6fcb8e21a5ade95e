import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GitlabPollJob, PollJob } from '@crowsnest/ingest';
import {
  Cleanup,
  createTempFolder,
  eventually,
  FakeGitlab,
  FakeReceiver,
  Installation,
  TestClock,
} from '@crowsnest/testing';
import { afterAll, expect, it } from 'vitest';
import { AllServicesFixture } from '../cross-service/all-services-fixture';

const TEAMS = ['payments', 'web', 'mobile', 'data', 'platform', 'search', 'growth', 'security'];

const CONFIG = `teams:
${TEAMS.map((team) => `  - name: ${team}`).join('\n')}
policy:
  - repo: "*"
    autoResolve: true
channels:
${TEAMS.map((team) => `  - name: ${team}\n    kind: webhook\n    url: \${HOOKS}/${team}\n    teams: [${team}]`).join('\n')}
watches:
  - target: acme
    teamFrom: [property:team, topic:team-, codeowners]
  - target: gitlab:labs
    teamFrom: [group]
`;

const OWNERSHIP = [
  (team) => ({ properties: { team } }),
  (team) => ({ topics: [`team-${team}`] }),
  (team) => ({ files: { '.github/CODEOWNERS': `* @acme/${team}\n` } }),
];

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

it("one file onboards 400 GitHub and 60 GitLab repositories, and each failure reaches only its team's channel", async () => {
  const clock = TestClock.running();
  const [gitlab, receiver] = [await FakeGitlab.start(cleanup, clock.now), await FakeReceiver.start(cleanup)];
  const settings = { GITLAB_URL: gitlab.url, GITLAB_TOKEN: gitlab.token };
  const fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier'], settings, clock);
  const { api, github } = fixture;
  const fleet = Array.from({ length: 460 }, (_, index) => {
    const team = TEAMS[index % TEAMS.length];
    if (index >= 400) {
      const project = gitlab.addProject(`labs/${team}/app-${index}`);
      return { team, name: project.path, fail: () => gitlab.addPipeline(project, 'failed') };
    }
    const repo = github.addRepo({ name: `acme/app-${index}`, ...OWNERSHIP[index % OWNERSHIP.length](team) });
    return { team, name: repo.name, fail: () => github.addRun(repo, 'failure') };
  });
  const pollUntil = async (isDone) => {
    for (let round = 0; round < 40 && !(await isDone()); round++) {
      clock.advance({ minutes: 5 });
      await Promise.all([PollJob, GitlabPollJob].map((job) => fixture.runJob('ingest', job)));
    }
    expect(await isDone()).toBe(true);
  };

  expect(CONFIG.split('\n').length).toBeLessThan(100);
  const path = join(createTempFolder(cleanup), 'crowsnest.yaml');
  writeFileSync(path, CONFIG);
  const environment = { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token, HOOKS: new URL(receiver.url).origin };
  expect(await new Installation(cleanup).run(['apply', path], environment)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Made 19 changes'),
  });
  await pollUntil(async () => (await api.all('/api/v1/watches')).every(({ status }) => status === 'ok'));

  for (const { fail } of fleet) fail();
  await pollUntil(async () => (await api.get('/api/v1/coverage')).body.red === fleet.length);
  await eventually(() => expect(receiver.messages).toHaveLength(fleet.length));
  expect(receiver.messages.map(({ url, json }) => `${url} ${json.data.repo}`).sort()).toEqual(
    fleet.map(({ team, name }) => `/${team} ${name}`).sort(),
  );
});
