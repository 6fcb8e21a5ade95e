import { once } from 'node:events';
import { request } from 'node:http';
import { MEGABYTE } from '@crowsnest/contracts';
import { Cleanup, eventually, scrape, sumMetric } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { AllServicesFixture } from '../cross-service/all-services-fixture';

const cleanup = new Cleanup();
const uploads = [];
let fixture, api;
beforeAll(async () => {
  ({ api } = fixture = await AllServicesFixture.open(cleanup, ['ingest'], { CROWSNEST_MAX_IN_FLIGHT_MB: '50' }));
});
afterEach(async () => {
  for (const upload of uploads.splice(0)) upload.destroy();
  await waitForReserved(0);
});
afterAll(() => cleanup.run());

const getReserved = async () => sumMetric(await scrape(api), 'crowsnest_body_bytes_in_flight');
const waitForReserved = (bytes) => eventually(async () => expect(await getReserved()).toBe(bytes));
const buildBatch = (count) =>
  range(count).map(() => ({ repo: 'acme/api', status: 'failure', message: 'x'.repeat(4_000) }));

/** Sends the start of a body, and leaves the rest to the test. Without a length, the body is chunked. */
function startUpload(path, length, start, headers = {}) {
  const upload = request(api.url + path, {
    method: 'POST',
    headers: { ...headers, ...(length && { 'content-length': length }) },
  });
  upload.on('error', () => undefined).write(start);
  uploads.push(upload);
  return { upload, answered: new Promise((resolve) => upload.once('response', resolve)) };
}
const startWebhook = (length) => startUpload('/webhooks/github', length, Buffer.alloc(100_000));

describe('large bodies', () => {
  it.each([
    ['with a length', 24 * MEGABYTE],
    ['in chunks', undefined],
  ])('that stall %s stay within the budget, and are refused with Retry-After', async (_, length) => {
    const refusals = [];
    for (const { answered } of range(6).map(() => startWebhook(length)))
      void answered.then(({ statusCode, headers }) => refusals.push([statusCode, headers['retry-after']]));
    let mostReserved = 0;
    await eventually(async () => {
      mostReserved = Math.max(mostReserved, await getReserved());
      expect(refusals.length).toBeGreaterThanOrEqual(5);
    });
    expect(refusals.slice(0, 5)).toEqual(Array(5).fill([429, '5']));
    expect(mostReserved).toBe(length ?? 25 * MEGABYTE);
  });

  it('from strangers keep out neither small requests nor those with a token', async () => {
    startWebhook(25 * MEGABYTE);
    await waitForReserved(25 * MEGABYTE);
    expect((await api.post('/webhooks/github', {})).body.code).toBe('bad-signature');
    expect((await api.report(buildBatch(100))).status).toBe(202);
    await waitForReserved(25 * MEGABYTE);
  });

  it('may be slow while nobody waits, and give way to one that arrives', async () => {
    const slow = startWebhook(25 * MEGABYTE);
    await waitForReserved(25 * MEGABYTE);
    await eventually(async () =>
      expect((await api.post('/webhooks/github', 'x'.repeat(200_000))).body.code).toBe('bad-signature'),
    );
    expect((await slow.answered).statusCode).toBe(429);
  });

  it('are read whole, also in chunks, and up to the limit of their route', async () => {
    const send = async (body) => {
      const { upload, answered } = startUpload('/api/v1/events', undefined, body.slice(0, 100), {
        authorization: `token ${api.token}`,
      });
      upload.end(body.slice(100));
      return (await answered).statusCode;
    };
    expect([await send(JSON.stringify(buildBatch(100))), await send(' '.repeat(6 * MEGABYTE))]).toEqual([202, 413]);
  });

  it('do not wait for the response to an earlier one', async () => {
    const { bus } = fixture.host;
    let release;
    const publishing = new Promise((reached) => {
      bus.publish = (...call) => {
        delete bus.publish;
        reached();
        return new Promise((resolve) => (release = resolve)).then(() => bus.publish(...call));
      };
    });
    const held = api.report(buildBatch(1_000));
    await publishing;
    expect((await api.report(buildBatch(1_000)).finally(release)).status).toBe(202);
    expect((await held).status).toBe(202);
  });

  it('free their budget if the client leaves without reading the answer', async () => {
    const body = JSON.stringify(buildBatch(500));
    const { upload } = startUpload('/api/v1/events', body.length, body.slice(0, -1), {
      authorization: `token ${api.token}`,
    });
    await waitForReserved(body.length);
    await once(upload.end(body.slice(-1)), 'finish');
    upload.destroy();
    await waitForReserved(0);
    expect((await api.report(buildBatch(1_000))).status).toBe(202);
  });
});
