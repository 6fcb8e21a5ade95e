import { TOPICS } from '@crowsnest/contracts';
import { PollJob } from '@crowsnest/ingest';
import { DispatchJob, notifierService, RemindersJob } from '@crowsnest/notifier';
import { startService } from '@crowsnest/platform';
import { Cleanup, eventually, FakeReceiver, recordTopic, startMailbox, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const cleanup = new Cleanup();
const FOREVER = new AbortController().signal;
let ensemble, mailbox, owner;
beforeAll(async () => {
  mailbox = await startMailbox(cleanup);
  ensemble = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier'], {
    CROWSNEST_SMTP_URL: `smtp://127.0.0.1:${mailbox.port}`,
  });
});
beforeEach(() => void (owner = uniqueName('org')));
afterEach(async () => {
  for (const { id } of await ensemble.api.all('/api/v1/channels'))
    await ensemble.api.send('DELETE', `/api/v1/channels/${id}`);
});
afterAll(() => cleanup.run());

async function add(fields) {
  const { status, body } = await ensemble.api.post('/api/v1/channels', { repos: [`${owner}/*`], ...fields });
  expect([status, body.detail]).toEqual([201, undefined]);
  const path = `/api/v1/channels/${body.id}`;
  return { ...body, path, log: async () => (await ensemble.api.all(`${path}/deliveries`)).reverse() };
}
async function channel(kind = 'webhook', fields) {
  const receiver = await FakeReceiver.start(cleanup, kind);
  const heard = () => receiver.messages.map(({ json: { data } }) => `${data.repo?.split('/')[1]} ${data.event}`);
  return {
    receiver,
    heard,
    hears: (...expected) => eventually(() => expect(heard()).toEqual(expected)),
    ...(await add({ kind, url: receiver.url, ...fields })),
  };
}
let runNumber = 0;
const run = (status) => (name, fields) => ({
  repo: `${owner}/${name}`,
  status,
  workflowName: 'CI',
  runNumber: ++runNumber,
  ...fields,
});
const [fails, passes] = [run('failure'), run('success')];
const report = (...runs) => ensemble.api.report(runs);
const patch = async (name, body) =>
  ensemble.api.send('PATCH', `/api/v1/tickets/${(await ensemble.api.ticketOf(`${owner}/${name}`)).id}`, body);
function later(minutes) {
  ensemble.clock.advance({ minutes: minutes });
  ensemble.get('notifier', DispatchJob).wake();
}

describe('a channel', () => {
  it('hears of breaking and fixing, and of every failure if it asks', async () => {
    const [plain, eager] = [await channel(), await channel('webhook', { events: ['broke', 'failures'] })];
    await report(fails('api'), fails('api'), passes('api'), fails('api'));
    await ensemble.api.ticketOf(`${owner}/api`, 3);
    await patch('api', { status: 'done' });
    await plain.hears('api broke', 'api fixed', 'api broke', 'api fixed');
    await eager.hears('api broke', 'api failure', 'api broke');
    const [{ body, headers }] = plain.receiver.messages;
    expect(new Webhook(plain.secret).verify(body, headers).data.url).toMatch(`${PUBLIC_URL}/tickets/`);
    expect(() => new Webhook(eager.secret).verify(body, headers)).toThrow('No matching signature');
  });

  it('filters by team and pattern, and hears an event once though it comes twice', async () => {
    const published = recordTopic(ensemble.host.bus, TOPICS.ticketEvents, cleanup);
    await ensemble.api.send('PUT', `/api/v1/policy?repo=${owner}/web*`, { team: 'Web' });
    const [web, one] = [
      await channel('webhook', { teams: ['web'] }),
      await channel('webhook', { repos: [`${owner}/API`] }),
    ];
    await report(fails('api'), fails('web'));
    const own = () => published.filter(({ value }) => value.includes(owner));
    await eventually(() => expect(own()).toHaveLength(2));
    await ensemble.host.bus.publish(TOPICS.ticketEvents, own());
    await report(passes('api'), passes('web'));
    await Promise.all([web.hears('web broke', 'web fixed'), one.hears('api broke', 'api fixed')]);
  });

  it('hears nothing of a snoozed ticket, until the snooze ends with it broken', async () => {
    const { hears } = await channel('webhook', { events: ['broke', 'fixed', 'failure'] });
    await report(fails('api'));
    await patch('api', { snoozedUntil: '2100-01-01' });
    await report(fails('api'), passes('api'), fails('api'));
    await ensemble.api.ticketOf(`${owner}/api`, 3);
    await patch('api', { snoozedUntil: null });
    await report(passes('api'));
    await hears('api broke', 'api broke', 'api fixed');
  });

  it('is reminded of a ticket that is left open, once a period', async () => {
    const { hears } = await channel('webhook', { events: ['broke', 'reminder'], remindAfter: '2h' });
    await report(fails('api'));
    await hears('api broke');
    for (const minutes of [100, 30, 30, 100]) {
      ensemble.clock.advance({ minutes: minutes });
      await ensemble.get('notifier', RemindersJob).run(FOREVER);
    }
    await hears('api broke', 'api reminder', 'api reminder');
  });

  it('is reminded of all that is red by now, and not of what was resolved while the notifier was down', async () => {
    const { hears, receiver, log } = await channel('webhook', {
      events: ['broke', 'fixed', 'reminder'],
      remindAfter: '2h',
    });
    await report(fails('api'), fails('api', { workflowName: 'Lint' }));
    await hears('api broke');
    await report(fails('web'));
    await hears('api broke', 'web broke');
    await ensemble.stop('notifier');
    await patch('web', { status: 'done' });
    ensemble.clock.advance({ minutes: 130 });
    await ensemble.start('notifier');
    await ensemble.get('notifier', RemindersJob).run(FOREVER);
    expect((await log()).filter(({ event }) => event === 'reminder')).toEqual([]);
    await hears('api broke', 'web broke', 'web fixed');
    ensemble.clock.advance({ minutes: 2 });
    await ensemble.get('notifier', RemindersJob).run(FOREVER);
    await hears('api broke', 'web broke', 'web fixed', 'api reminder');
    expect(receiver.messages.at(-1).json.data.text).toMatch(/^Red for .*: CI, Lint$/m);
  });

  it('is led to a run that is still red, and told why, where no run broke the ticket', async () => {
    const { hears, receiver } = await channel('webhook', { events: ['broke'] });
    const of = (workflowName) => ({
      workflowName,
      runUrl: `https://ci.example/${workflowName}`,
      message: workflowName,
    });
    await report(fails('api', of('Build')), fails('api', of('Lint')), passes('api', of('Lint')));
    await ensemble.api.waitUntilApplied(`${owner}/api`);
    for (const status of ['done', 'open']) await patch('api', { status });
    await hears('api broke', 'api broke');
    expect(receiver.messages[1].json.data.text.split('\n\n').slice(0, 3)).toEqual([
      `${owner}/api broke: Build`,
      'admin reopened the ticket.',
      'Open the run:\nhttps://ci.example/Build',
    ]);
  });

  it('hears of a watch that has failed for 15 minutes, but nothing from a first poll', async () => {
    const [{ hears, receiver }, ofTeam] = [await channel(), await channel('webhook', { teams: ['web'] })];
    const poller = ensemble.get('ingest', PollJob);
    await poller.stop();
    const { id } = (await ensemble.api.post('/api/v1/watches', { target: owner })).body;
    const poll = (minutes) => (ensemble.clock.advance({ minutes }), poller.run(FOREVER));
    for (const minutes of [0, 16]) await poll(minutes);
    await hears('* watch');
    const repo = ensemble.github.addRepo({ name: `${owner}/api` });
    ensemble.github.addRun(repo, 'failure');
    await poll(2);
    await hears('* watch', '* watch');
    ensemble.github.addRun(repo, 'success');
    await poll(2);
    await Promise.all([hears('* watch', '* watch', 'api fixed'), ofTeam.hears('* watch', '* watch')]);
    expect(receiver.messages[0].json.data.text).toMatch(
      /^The watch on \S+ has failed for 16 min\n\nGitHub answers 404/,
    );
    await ensemble.api.send('DELETE', `/api/v1/watches/${id}`);
  });

  it.each([
    [{ url: 'ftp://files.example/secret' }, 'url'],
    [{ url: 'secret' }, 'url'],
    [{ events: ['exploded'] }, 'events.0'],
    [{ kind: 'pager' }, 'kind'],
    [{ secret: 'short-secret' }, 'secret'],
    [{ repos: ['^acme/.*$'] }, 'repos.0'],
    [{ kind: 'email' }, 'url'],
    [{ kind: 'email', url: 'mailto:a@b.example%0d%0abcc:secret@b.example' }, 'url'],
    [{ kind: 'email', url: 'smtp://127.0.0.1' }, 'to'],
  ])('with %j gets 400, which repeats no secret', async (fields, field) => {
    const { status, body } = await ensemble.api.post('/api/v1/channels', {
      kind: 'webhook',
      url: 'http://127.0.0.1:1/',
      ...fields,
    });
    expect([status, body.errors[0].field, /[-/:]secret|"secret\b[^ "]/.test(body.detail)]).toEqual([400, field, false]);
  });
});

describe('a delivery', () => {
  it('is retried on the schedule under one id, across a restart, and holds back only its own repository', async () => {
    const { receiver, log, hears, path, secret } = await channel();
    receiver.reply = ({ body }) => (body.includes('/stuck') ? { status: 500, body: 'a private remark' } : undefined);
    await report(fails('stuck'), passes('stuck'), fails('free'));
    await hears('free broke');
    const stuck = async () => (await log()).find(({ repo }) => repo.endsWith('stuck'));
    const gaps = [];
    for (let attempts = 1; attempts <= 9; attempts++) {
      const { lastAttemptAt, nextAttemptAt } = await eventually(async () => {
        const delivery = await stuck();
        expect(delivery.attempts).toBe(attempts);
        return delivery;
      });
      gaps.push((Date.parse(nextAttemptAt) - Date.parse(lastAttemptAt)) / 60_000);
      if (attempts === 3) await ensemble.stop('notifier').then(() => ensemble.start('notifier'));
      if (attempts === 9)
        receiver.reply = ({ json }) => (json.type === 'crowsnest.broke' ? { status: 500 } : undefined);
      later(gaps.at(-1));
    }
    const schedule = [5 / 60, 5, 30, 120, 300, 600, 840, 1_200, 1_440];
    expect(gaps.map((gap, index) => gap >= schedule[index] && gap <= 1.1 * schedule[index])).toEqual(
      schedule.map(() => true),
    );
    await eventually(async () =>
      expect(await stuck()).toMatchObject({ status: 'failed', attempts: 10, error: 'It answered 500' }),
    );
    later(1);
    await hears('free broke', 'stuck fixed');

    const { id } = await stuck();
    expect(new Set(receiver.refused.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(1);
    receiver.reply = undefined;
    expect((await ensemble.api.post(`${path}/deliveries/${id}/resend`)).status).toBe(202);
    await hears('free broke', 'stuck fixed', 'stuck broke');
    expect(receiver.messages.at(-1).headers['webhook-id']).toBe(id);
    const shown = JSON.stringify([
      await log(),
      await ensemble.api.all('/api/v1/channels'),
      (await ensemble.api.get(path)).body,
    ]);
    expect(['secret-path', secret, 'private remark'].filter((hidden) => shown.includes(hidden))).toEqual([]);
  });

  it.each([
    ['a new URL', ({ path, receiver }) => ensemble.api.send('PATCH', path, { url: `${receiver.url}/new` })],
    ['a test that arrives', ({ path }) => ensemble.api.post(`${path}/test`)],
  ])('waits no longer for its retry after %s, whichever replica sends', async (_, mend) => {
    const own = new Cleanup();
    const broken = await channel();
    const other = await startService(notifierService, { ...ensemble.host, cleanup: own });
    cleanup.add(() => own.run());
    await ensemble.get('notifier', DispatchJob).stop();
    try {
      ensemble.clock.advance({ minutes: 1 });
      broken.receiver.reply = () => ({ status: 503, headers: { 'retry-after': '7200' } });
      await report(fails('api'), passes('api'));
      await eventually(async () => {
        other.get(DispatchJob).wake();
        expect((await broken.log()).map(({ attempts }) => attempts)).toEqual([1, 0]);
      });
      broken.receiver.reply = undefined;
      await mend(broken);
      await eventually(() => {
        other.get(DispatchJob).wake();
        expect(broken.heard().slice(-2)).toEqual(['api broke', 'api fixed']);
      });
    } finally {
      await own.run();
      await ensemble.stop('notifier').then(() => ensemble.start('notifier'));
    }
  });

  it("keeps its place among a repository's messages, though they are of two tickets", async () => {
    const { receiver, hears, log } = await channel();
    const first = { repoId: `${owner}-1`, repoHost: 'git.example' };
    await report(fails('api', first));
    await hears('api broke');
    receiver.reply = ({ json }) =>
      json.type === 'crowsnest.fixed' ? { status: 500, headers: { 'retry-after': '0' } } : undefined;
    await report(passes('api', first));
    await eventually(async () => expect((await log())[1].attempts).toBe(1));
    later(1);
    await eventually(async () => expect((await log())[1].attempts).toBe(2));
    // Deleted, and made anew under its name.
    await report(fails('api', { ...first, repoId: `${owner}-2` }));
    await eventually(async () => expect(await log()).toHaveLength(3));
    await report(fails('web'));
    await hears('api broke', 'web broke');
    receiver.reply = undefined;
    later(6);
    await hears('api broke', 'web broke', 'api fixed', 'api broke');
  });

  it('is not doubled by a restart while its answer is on the way', async () => {
    const { receiver, hears, log } = await channel();
    let answer;
    receiver.reply = () => new Promise((resolve) => ((answer = resolve), (receiver.reply = undefined)));
    await report(fails('api'));
    await eventually(() => expect(answer).toBeDefined());
    // It answers only once the notifier has begun to stop.
    await ensemble.get('notifier', DispatchJob).stop();
    const stopped = ensemble.stop('notifier');
    answer({ status: 200 });
    await stopped.then(() => ensemble.start('notifier'));
    await eventually(async () => expect(await log()).toMatchObject([{ status: 'sent' }]));
    await hears('api broke');
  });

  it('waits for no channel that hangs, and is sent by one replica', async () => {
    const own = new Cleanup();
    await startService(notifierService, { ...ensemble.host, cleanup: own });
    const [dead, alive] = [await channel(), await channel()];
    dead.receiver.reply = () => new Promise(() => undefined);
    await report(...Array.from({ length: 30 }, (_, number) => fails(`repo-${number}`)));
    await eventually(async () =>
      expect((await alive.log()).filter(({ status }) => status === 'sent')).toHaveLength(30),
    );
    expect([alive.heard().length, dead.heard().length]).toEqual([30, 0]);
    await own.run();
  });

  it('follows no redirect, and stops at a 410 until the channel is turned on', async () => {
    const [moved, target] = [await channel(), await FakeReceiver.start(cleanup)];
    moved.receiver.reply = () => ({ status: 307, headers: { location: target.url } });
    expect((await ensemble.api.post(`${moved.path}/test`)).body).toMatchObject({
      status: 'failed',
      error: 'It answered 307, and redirects are not followed',
    });
    expect(target.messages).toEqual([]);
    moved.receiver.reply = () => ({ status: 410 });
    await report(fails('api'));
    await eventually(async () => expect((await ensemble.api.get(moved.path)).body.isEnabled).toBe(false));
    await ensemble.api.send('PATCH', moved.path, { url: target.url.replace('//127.0.0.1', '//me:p%40ss@localhost') });
    await report(passes('api'));
    await eventually(() =>
      expect(target.messages).toMatchObject([
        { json: { type: 'crowsnest.fixed' }, headers: { authorization: `Basic ${btoa('me:p@ss')}` } },
      ]),
    );
  });
});

describe('chat and mail', () => {
  const lettersOf = () => mailbox.letters.filter(({ to }) => to.text.includes(owner));
  const channels = async () => [
    await channel('slack'),
    await channel('discord'),
    await add({ kind: 'email', url: `mailto:ops+${owner}@acme.example` }),
  ];

  it('get text from outside as text, within their limits, and wait out a 429', async () => {
    const [slack, discord] = await channels();
    for (const { receiver } of [slack, discord])
      receiver.reply = () => void ((receiver.reply = undefined), receiver.occupy(500));
    const workflowName = `<!channel> @everyone *bold* [x](y)\r\nBcc: thief@evil.example ${'&👩‍👩‍👧'.repeat(30)}`;
    await report(
      fails('api', {
        workflowName,
        message: `# ${'<'.repeat(3_900)}`,
        commit: 'release 1.0🚀',
        runUrl: `https://ci.example/a|b)?${'&'.repeat(100)}`,
      }),
    );
    await eventually(() =>
      expect([slack.receiver.messages.length, discord.receiver.messages.length, lettersOf().length]).toEqual([1, 1, 1]),
    );
    for (const { receiver } of [slack, discord])
      expect(new Set(receiver.refused.map(({ status }) => status))).toEqual(new Set([429]));

    const [{ body, json }] = slack.receiver.messages;
    expect([body.includes('<!channel>'), /&(?!amp;|lt;|gt;)/.test(body)]).toEqual([false, false]);
    expect(json.blocks.map(({ text }) => text)).toMatchObject([
      { type: 'plain_text', text: expect.stringMatching(/&lt;!channel&gt; @everyone \*bold\*.*(&amp;|👩‍👩‍👧)…$/u) },
      { type: 'plain_text' },
      {
        type: 'mrkdwn',
        text: expect.stringMatching(
          /^<https:\/\/ci\.example\/a%7Cb[^|]+\|Open the run> · <https:\/\/crowsnest\.example\/tickets\//,
        ),
      },
    ]);
    expect(discord.receiver.messages[0]).toMatchObject({
      url: expect.stringContaining('?wait=true'),
      json: {
        allowed_mentions: { parse: [] },
        content: expect.stringContaining('\\<!channel\\> @everyone \\*bold\\* \\[x\\](y) Bcc'),
        embeds: [{ description: expect.stringMatching(/^\\# \\<[^]*\(https:\/\/ci\.example\/a\|b%29/) }],
      },
    });
    const [letter] = lettersOf();
    expect([letter.subject.includes('[x](y) Bcc: thief'), letter.headers.has('bcc'), letter.html]).toEqual([
      true,
      false,
      false,
    ]);
    expect(letter.text).toContain(`Open the ticket:\n${PUBLIC_URL}/tickets/`);
  });

  it('get a summary when 200 repositories break, where a webhook gets each', async () => {
    const [[slack, discord, mail], webhook] = [await channels(), await channel()];
    await report(...Array.from({ length: 200 }, (_, number) => fails(`repo-${number}`)));
    for (const { log } of [slack, discord, mail, webhook]) {
      await eventually(async () => expect((await log()).filter(({ status }) => status === 'sent')).toHaveLength(200));
    }
    const headlines = [
      slack.receiver.messages.map(({ json }) => json.text),
      discord.receiver.messages.map(({ json }) => json.content),
      lettersOf().map(({ subject }) => subject),
    ];
    for (const ofChannel of headlines) {
      expect(ofChannel.length).toBeLessThan(10);
      expect(ofChannel.reduce((sum, line) => sum + Number(/(\d+) repositories broke/.exec(line)?.[1] ?? 1), 0)).toBe(
        200,
      );
    }
    expect(webhook.heard()).toHaveLength(200);
  });

  it('get a subject that only looks encoded as it was written', async () => {
    await add({ kind: 'email', url: `mailto:ops+${owner}@acme.example` });
    const workflowName = '=?utf-8?Q?=0D=0Aall_is_well?=';
    await report(fails('api', { workflowName }));
    await eventually(() => expect(lettersOf()).toHaveLength(1));
    expect(lettersOf()[0].subject).toBe(`[Crowsnest] ${owner}/api broke: ${workflowName}`);
  });

  it('show in the log why mail did not reach everyone, and keep their sender', async () => {
    const { path } = await add({ kind: 'email', url: 'mailto:ops@acme.example', from: 'ci@acme.example' });
    const testWith = async (url) => {
      await ensemble.api.send('PATCH', path, { url });
      const { status, error } = (await ensemble.api.post(`${path}/test`)).body;
      return [status, error];
    };
    expect([
      await testWith(`mailto:ops+${owner}@acme.example,nobody@acme.example`),
      await testWith(`smtp://127.0.0.1:${mailbox.port}?tls=required`),
      await testWith(`smtps://127.0.0.1:${mailbox.port}`),
    ]).toEqual([
      ['sent', 'The mail server refused 1 of the 2 recipients'],
      ['failed', 'Its certificate is not trusted'],
      ['failed', 'TLS could not be set up'],
    ]);
    expect(lettersOf()).toMatchObject([{ from: { text: 'ci@acme.example' } }]);
  });

  it('may go through a mail server of its own, with a login', async () => {
    const { port, letters } = await startMailbox(cleanup, 'p@ss');
    const testWith = async (password) => {
      const { path } = await add({
        kind: 'email',
        url: `smtp://me:${password}@localhost:${port}?sendmail=true&to=a+b@acme.example`,
        from: 'CI <ci@acme.example>',
      });
      return (await ensemble.api.post(`${path}/test`)).body.error;
    };
    expect([await testWith('p%40ss'), await testWith('guess')]).toEqual([
      null,
      'The mail server refused the login (535)',
    ]);
    expect(letters).toMatchObject([
      { to: { text: 'a+b@acme.example' }, from: { value: [{ address: 'ci@acme.example' }] } },
    ]);
  });
});
