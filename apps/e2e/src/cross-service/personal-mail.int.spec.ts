import { getLag } from '@crowsnest/bus';
import { PERSONAL_EVENTS, TOPICS } from '@crowsnest/contracts';
import { PersonalMailJob } from '@crowsnest/notifier';
import { Cleanup, eventually, startMailbox, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const cleanup = new Cleanup();
const SETTINGS = '/api/v1/me/notifications';
let fixture, api, mails, login, email, member;
let runNumber = 0;
beforeAll(async () => {
  const mailbox = await startMailbox(cleanup);
  mails = mailbox.mails;
  fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'content', 'notifier', 'diagnosis'], {
    CROWSNEST_SMTP_URL: `smtp://127.0.0.1:${mailbox.port}`,
  });
  api = fixture.api;
});
beforeEach(async () => {
  login = uniqueName('mona');
  email = `${login}@acme.example`;
  member = await api.createUser(login);
  await member.send('PATCH', '/api/v1/me', { email });
  expect((await member.send('PATCH', SETTINGS, { mailOn: PERSONAL_EVENTS })).body.problem).toBeNull();
  await member.get('/api/v3/user');
  await sendQueued();
});
afterAll(() => cleanup.run());

/** Lets the notifier read what has been published, and runs its job at a time when all of that is due. */
async function sendQueued() {
  for (const topic of [TOPICS.accountEvents, TOPICS.ticketEvents, TOPICS.contentEvents, TOPICS.diagnosisEvents])
    await eventually(async () => expect(await getLag(fixture.host.bus, 'notifier', topic)).toBe(0));
  fixture.clock.advance({ minutes: 1 });
  await fixture.runJob('notifier', PersonalMailJob);
}

const getOwnMails = () => mails.filter(({ to }) => to.text === email);
const getSubjects = () =>
  getOwnMails().map(({ subject }) => subject.replace('[Crowsnest] ', '').replaceAll(login, 'mona'));
const expectSubjects = (...expected) =>
  eventually(async () => {
    await sendQueued();
    expect(getSubjects()).toEqual(expected);
  });
const failure = (name, fields) => ({ repo: `${login}/${name}`, status: 'failure', runNumber: ++runNumber, ...fields });

async function assign(client, name) {
  await api.report(failure(name));
  const { id } = await api.waitForTicket(`${login}/${name}`);
  expect((await client.send('PATCH', `/api/v1/tickets/${id}`, { assignee: login })).status).toBe(200);
  return id;
}

it("mails an assignment, but not one's own, and nothing after mail is turned off", async () => {
  await assign(member, 'own');
  const id = await assign(api, 'api');
  await expectSubjects('admin assigned mona/api to you');
  expect(getOwnMails()[0].text).toContain(`${PUBLIC_URL}/tickets/${id}`);

  await member.send('PATCH', SETTINGS, { mailOn: ['first-red-commit'] });
  await assign(api, 'web');
  await api.report(failure('last', { commit: 'c1', commitAuthorEmail: email }));
  await expectSubjects('admin assigned mona/api to you', 'mona/last turned red at your commit c1');
});

it('mails the first red commit once, however many workflows it breaks', async () => {
  const run = (workflowName, commit) => failure('api', { workflowName, commit, commitAuthor: `Mona <${email}>` });
  await api.report(run('CI', 'c1'));
  await expectSubjects('mona/api turned red at your commit c1: CI');
  await api.report([run('Lint', 'c1'), run('CI', 'c2'), run('Docs', 'c3')]);
  await expectSubjects('mona/api turned red at your commit c1: CI', 'mona/api turned red at your commit c3: Docs');
});

it('mails a mention once, and not one in code or in a repository that the user cannot read', async () => {
  const post = async (path, body) => {
    const response = await api.post(`/api/v3${path}`, body);
    expect(response.status).toBe(201);
    return response.body;
  };
  await post('/user/repos', { name: `${login}-hidden`, private: true });
  await post('/user/repos', { name: login });
  await post(`/repos/admin/${login}-hidden/issues`, { title: 'Secret', body: `@${login}` });
  await post(`/repos/admin/${login}/issues`, { title: 'Open', body: `\`\`\`\n@${login}\n\`\`\`` });
  const { id } = await post(`/repos/admin/${login}/issues/1/comments`, { body: `Look, @${login.toUpperCase()}` });
  await expectSubjects('admin mentioned you in admin/mona#1');

  for (const body of ['Nobody', `Again @${login}`])
    await api.send('PATCH', `/api/v3/repos/admin/${login}/issues/comments/${id}`, { body });
  await post(`/repos/admin/${login}/issues`, { title: 'Second', body: `@${login}` });
  await expectSubjects('admin mentioned you in admin/mona#1', 'admin mentioned you in admin/mona#2');
});

it('mails once about the commits of a cause, once when it is assigned, and once for all of its tickets', async () => {
  const log = 'curl: (6) Could not resolve host: mirror.acme.example';
  const breakRepos = async (names, total) => {
    const runs = names.map((name) => failure(name, { runId: `r-${name}`, commit: 'c1', commitAuthorEmail: email }));
    for (const { repo, runId } of runs) await api.post(`/api/v1/logs?repo=${repo}&runId=${runId}`, log);
    await api.report(runs);
    return eventually(async () => {
      const [cause] = await api.all('/api/v1/causes');
      expect(await api.all(`/api/v1/tickets?cause=${cause.id}`)).toHaveLength(total);
      return cause;
    });
  };
  await breakRepos(['a', 'b', 'c', 'd', 'e'], 5);
  const first = expect.stringMatching(/turned red at your commit c1, and 4 more$/);
  await expectSubjects(first);

  const { id, title } = await breakRepos(['f'], 6);
  await api.send('PATCH', `/api/v1/causes/${id}`, { assignee: login });
  const second = expect.stringContaining(`admin assigned a cause to you: ${title.slice(0, 20)}`);
  await expectSubjects(first, second);
  expect(getSubjects()[1]).not.toContain('more');

  await api.send('PATCH', `/api/v1/causes/${id}/tickets`, { assignee: login });
  await expectSubjects(first, second, expect.stringMatching(/to you, and 5 more$/));
});

it('drops the waiting mail of a user who is deleted', async () => {
  await assign(api, 'api');
  await api.send('DELETE', `/api/v1/users/${login}`);
  await eventually(async () => expect((await api.waitForTicket(`${login}/api`)).assignee).toBeNull());
  await sendQueued();
  expect(getSubjects()).toEqual([]);
});

it('says why mail cannot be turned on', async () => {
  const turnOn = async (client) => (await client.send('PATCH', SETTINGS, { mailOn: ['assigned'] })).body.detail;
  expect(await turnOn(api)).toContain('no e-mail address');
  const withoutMail = await AllServicesFixture.open(cleanup, ['notifier']);
  expect(await turnOn(withoutMail.api)).toContain('CROWSNEST_SMTP_URL');
});
