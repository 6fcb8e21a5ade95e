import { Cleanup, eventually, startMailbox, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { NotifierFixture, PUBLIC_URL } from '../testing/notifier-fixture';

const cleanup = new Cleanup();
let fixture, mailbox, owner;
beforeAll(async () => {
  mailbox = await startMailbox(cleanup);
  fixture = await NotifierFixture.start(cleanup, { CROWSNEST_SMTP_URL: `smtp://127.0.0.1:${mailbox.port}` });
});
beforeEach(() => void (owner = uniqueName('org')));
afterEach(() => fixture.deleteChannels());
afterAll(() => cleanup.run());

const failure = (name, fields) => ({ repo: `${owner}/${name}`, status: 'failure', ...fields });

describe('chat and mail', () => {
  const getEmails = () => mailbox.mails.filter(({ to }) => to.text.includes(owner));
  const channels = async () => [
    await fixture.addReceiverChannel('slack'),
    await fixture.addReceiverChannel('discord'),
    await fixture.addChannel({ kind: 'email', url: `mailto:ops+${owner}@acme.example` }),
  ];

  it('escape text from outside, stay within their limits, and wait after a 429', async () => {
    const [slack, discord] = await channels();
    for (const { receiver } of [slack, discord])
      receiver.reply = () => void ((receiver.reply = undefined), receiver.occupy(500));
    const workflowName = `<!channel> @everyone *bold* [x](y)\r\nBcc: thief@evil.example ${'&👩‍👩‍👧'.repeat(30)}`;
    await fixture.publishRuns(
      failure('api', {
        workflowName,
        message: `# ${'<'.repeat(3_900)}`,
        commit: 'release 1.0🚀',
        runUrl: `https://ci.example/a|b)?${'&'.repeat(100)}`,
      }),
    );
    await eventually(() =>
      expect([slack.receiver.messages.length, discord.receiver.messages.length, getEmails().length]).toEqual([1, 1, 1]),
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
    const [letter] = getEmails();
    expect([letter.subject.includes('[x](y) Bcc: thief'), letter.headers.has('bcc'), letter.html]).toEqual([
      true,
      false,
      false,
    ]);
    expect(letter.text).toContain(`Open the ticket:\n${PUBLIC_URL}/tickets/`);
  });

  it('get a summary when 200 repositories break, where a webhook gets each', async () => {
    const [[slack, discord, mail], webhook] = [await channels(), await fixture.addReceiverChannel()];
    await fixture.publishRuns(...Array.from({ length: 200 }, (_, number) => failure(`repo-${number}`)));
    for (const { log } of [slack, discord, mail, webhook]) {
      await eventually(async () => expect((await log()).filter(({ status }) => status === 'sent')).toHaveLength(200));
    }
    const headlines = [
      slack.receiver.messages.map(({ json }) => json.text),
      discord.receiver.messages.map(({ json }) => json.content),
      getEmails().map(({ subject }) => subject),
    ];
    for (const channelHeadlines of headlines) {
      expect(channelHeadlines.length).toBeLessThan(10);
      expect(
        channelHeadlines.reduce((sum, line) => sum + Number(/(\d+) repositories broke/.exec(line)?.[1] ?? 1), 0),
      ).toBe(200);
    }
    expect(webhook.received()).toHaveLength(200);
  });

  it('get a subject that only looks encoded as it was written', async () => {
    await fixture.addChannel({ kind: 'email', url: `mailto:ops+${owner}@acme.example` });
    const workflowName = '=?utf-8?Q?=0D=0Aall_is_well?=';
    await fixture.publishRuns(failure('api', { workflowName }));
    await eventually(() => expect(getEmails()).toHaveLength(1));
    expect(getEmails()[0].subject).toBe(`[Crowsnest] ${owner}/api broke: ${workflowName}`);
  });

  it('show in the log why mail did not reach everyone, and keep their sender', async () => {
    const { path } = await fixture.addChannel({
      kind: 'email',
      url: 'mailto:ops@acme.example',
      from: 'ci@acme.example',
    });
    const testWith = async (url) => {
      await fixture.api.send('PATCH', path, { url });
      const { status, error } = (await fixture.api.post(`${path}/test`)).body;
      return [status, error];
    };
    expect([
      await testWith(`mailto:ops+${owner}@acme.example,nobody@acme.example`),
      await testWith(`smtp://127.0.0.1:${mailbox.port}?tls=required`),
      await testWith(`smtps://127.0.0.1:${mailbox.port}`),
    ]).toEqual([
      ['sent', 'The mail server refused 1 of the 2 recipients'],
      ['failed', 'The certificate of the destination is not trusted'],
      ['failed', 'TLS could not be set up'],
    ]);
    expect(getEmails()).toMatchObject([{ from: { text: 'ci@acme.example' } }]);
  });

  it('may go through a mail server of its own, with a login', async () => {
    const { port, mails } = await startMailbox(cleanup, 'p@ss');
    const testWith = async (password) => {
      const { path } = await fixture.addChannel({
        kind: 'email',
        url: `smtp://me:${password}@localhost:${port}?sendmail=true&to=a+b@acme.example`,
        from: 'CI <ci@acme.example>',
      });
      return (await fixture.api.post(`${path}/test`)).body.error;
    };
    expect([await testWith('p%40ss'), await testWith('guess')]).toEqual([
      null,
      'The mail server refused the login (535)',
    ]);
    expect(mails).toMatchObject([
      { to: { text: 'a+b@acme.example' }, from: { value: [{ address: 'ci@acme.example' }] } },
    ]);
  });
});
