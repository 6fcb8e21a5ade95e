import { once } from 'node:events';
import { connect } from 'node:net';
import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually, Installation, onCluster } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { AllServicesFixture } from '../cross-service/all-services-fixture';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const failure = { repo: 'acme/api', status: 'failure' };

describe('ingest', () => {
  it('returns 429 while the backlog is too long, applies no rejected run, and recovers by itself', async () => {
    const fixture = await AllServicesFixture.open(cleanup, ['ingest'], { CROWSNEST_MAX_BACKLOG: '50' });
    await fixture.api.report(Array(50).fill(failure));
    let accepted = 50;
    const { headers, body } = await eventually(async () => {
      const answer = await fixture.api.report(failure);
      if (answer.status === 202) accepted++;
      expect(answer.status).toBe(429);
      return answer;
    });
    expect([headers.get('retry-after'), body.code]).toEqual(['5', 'overloaded']);

    await fixture.start('tickets', 'content', 'momentum', 'notifier');
    await eventually(async () => expect((await fixture.api.report(failure)).status).toBe(202));
    expect((await fixture.api.waitForTicket('acme/api', accepted + 1)).occurrenceCount).toBe(accepted + 1);
  });
});

describe('`crowsnest dead-letters`', () => {
  it('lists, shows, replays and drops', async () => {
    const { api, host } = await AllServicesFixture.open(cleanup, ['ingest']);
    const cli = (...args) =>
      new Installation(cleanup).run(['dead-letters', ...args], { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token });
    const listed = (length) =>
      eventually(async () => {
        const deadLetters = JSON.parse((await cli('--json')).stdout);
        expect(deadLetters).toHaveLength(length);
        return deadLetters;
      });
    await host.bus.publish(
      TOPICS.workflowEvents,
      ['{"repo":"a/b"}', '{"status":"failure"}'].map((text) => ({ key: '\x1b[2Jkey', value: Buffer.from(text) })),
    );
    const { id } = (await listed(2)).find(({ value }) => value.includes('a/b'));
    expect((await cli()).stdout).toMatch(new RegExp(`${id} .*status is required`));
    expect((await cli('show', id)).stdout).toMatch(/Key +key\nValue:\n\{"repo":"a\/b"\}\n$/);

    expect(await cli('replay', 'unknown', id)).toMatchObject({
      code: 1,
      stdout: 'Replayed 1.\n',
      stderr: expect.stringMatching(/^unknown: /),
    });
    expect((await listed(2)).map((letter) => letter.id)).not.toContain(id);
    expect((await cli('drop')).code).toBe(2);
    expect(await cli('drop', '--all')).toMatchObject({ code: 0, stdout: 'Dropped 2.\n' });
    await listed(0);
  });
});

(onCluster ? describe.skip : describe)('`up`', () => {
  it('takes no writes while its disk is nearly full, says so, and goes on reading', async () => {
    const { api, program } = await new Installation(cleanup).up({
      CROWSNEST_MIN_FREE_MB: '999999999',
      CROWSNEST_LOG_FORMAT: 'text',
    });
    expect(await api.report(failure)).toMatchObject({ status: 503, body: { code: 'disk-full' } });
    expect((await api.get('/readyz')).body.down).toEqual(['disk']);
    expect(await api.tickets()).toEqual([]);
    const graphql = (query) => api.post('/api/graphql', { query });
    expect((await graphql('{ viewer { login } }')).body).toEqual({ data: { viewer: { login: 'admin' } } });
    expect(await graphql('mutation { deleteIssue(input: { issueId: "any" }) { clientMutationId } }')).toMatchObject({
      status: 503,
      body: { message: expect.stringContaining('disk is nearly full') },
    });
    await eventually(() =>
      expect(program.stderr).toMatch(/^\[\d\d:\d\d:\d\d\] WARN: A request could not be served .*disk/),
    );
  });

  it.each([
    ['its headers', 'POST /api/v1/events HTTP/1.1\r\nHost: here\r\n'],
    ['its body', 'POST /webhooks/github HTTP/1.1\r\nHost: here\r\nContent-Length: 100\r\n\r\n{'],
  ])('hangs up on a client that never finishes %s', async (_, start) => {
    const { api } = await AllServicesFixture.open(cleanup, [], { CROWSNEST_REQUEST_SECONDS: '1' });
    const socket = connect(Number(new URL(api.url).port), '127.0.0.1');
    socket.write(start);
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 408/);
    await once(socket.resume(), 'close');
  });
});
