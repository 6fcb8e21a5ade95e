/** Floods a server with large bodies, and meanwhile times small webhooks. */

import { request } from 'node:http';
import { MEGABYTE } from '@crowsnest/contracts';
import { Cleanup, Installation, scrape, sumMetric, webhookSignatures, type Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { countBy } from 'es-toolkit/array';
import { range } from 'es-toolkit/math';
import { buildFailure, getRepoName, githubDeliveries, waitUntilIdle } from './failures';
import { expectEqual } from './load';

interface Upload {
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
  /** If true, the last byte is never sent. */
  readonly isCutShort?: boolean;
}

export interface FloodResult {
  readonly extraMegabytes: number;
  readonly slowestWebhookMs: number;
  /** The number of uploads by status. 0 stands for no answer. */
  readonly statuses: Record<number, number>;
}

const MAX_FLOOD_MS = 15_000;

export const FLOODS: Readonly<Record<string, (installation: Installation) => Upload[]>> = {
  '120 wrongly signed webhooks of 24 MB, each one byte short': () =>
    Array<Upload>(120).fill({ ...buildLargeWebhook('wrong'), isCutShort: true }),
  '40 signed webhooks of 24 MB': ({ webhookSecret }) => Array<Upload>(40).fill(buildLargeWebhook(webhookSecret)),
  '40 batches of 4.7 MB': ({ adminToken }) =>
    range(40).map(() => ({
      path: '/api/v1/events',
      headers: { authorization: `token ${adminToken}` },
      body: Buffer.from(
        JSON.stringify(
          range(1_000).map((index) => ({ ...buildFailure(getRepoName(index)), message: 'x'.repeat(4_750) })),
        ),
      ),
    })),
};

export function measureFlood(buildUploads: (installation: Installation) => Upload[]): Promise<FloodResult> {
  return Cleanup.around(async (cleanup) => {
    const installation = new Installation(cleanup);
    const { api } = await installation.up();
    const nextDelivery = githubDeliveries(installation.webhookSecret);
    const timeWebhook = async (): Promise<number> => {
      const { path, body, headers } = nextDelivery('acme/small-1');
      const startedAt = performance.now();
      expectEqual('The status of a small webhook', (await api.post(path, body, headers)).status, 202);
      return performance.now() - startedAt;
    };
    const getMegabytes = async (): Promise<number> =>
      Number(sumMetric(await scrape(api), 'process_resident_memory_bytes')) / MEGABYTE;
    const uploads = buildUploads(installation);
    await timeWebhook();
    await waitUntilIdle(api);

    const before = await getMegabytes();
    let isOver = false;
    let slowestWebhookMs = 0;
    let peak = before;
    const answers = Promise.all(uploads.map((upload) => sendUpload(api, upload))).finally(() => (isOver = true));
    while (!isOver) {
      slowestWebhookMs = Math.max(slowestWebhookMs, await timeWebhook());
      peak = Math.max(peak, await getMegabytes());
      await sleep(50);
    }
    return { extraMegabytes: peak - before, slowestWebhookMs, statuses: countBy(await answers, (status) => status) };
  });
}

/** Its size comes from many small objects, which cost more to parse than one long text. */
function buildLargeWebhook(secret: string): Upload {
  const { path, body = '', headers } = githubDeliveries(secret)('acme/large-2');
  const commit = JSON.stringify({ id: 'c'.repeat(40), message: 'Change a file', added: ['a.ts'], timestamp: 1 });
  const padded = `{"commits":[${Array(Math.floor((24 * MEGABYTE) / (commit.length + 1)))
    .fill(commit)
    .join()}],${body.slice(1)}`;
  return { path, headers: { ...headers, ...webhookSignatures(secret, padded) }, body: Buffer.from(padded) };
}

function sendUpload({ url }: Api, { path, headers, body, isCutShort }: Upload): Promise<number> {
  return new Promise((resolve) => {
    const options = {
      method: 'POST',
      agent: false,
      headers: { ...headers, 'content-length': body.length, connection: 'keep-alive' },
    };
    const sending = request(url + path, options, (response) => resolve(response.resume().statusCode ?? 0));
    sending.on('error', () => resolve(0));
    if (isCutShort) sending.setTimeout(MAX_FLOOD_MS, () => sending.destroy()).write(body.subarray(0, -1));
    else sending.end(body);
  });
}
