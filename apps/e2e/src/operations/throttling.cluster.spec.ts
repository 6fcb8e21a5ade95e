import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Cleanup, Installation, testCluster } from '@crowsnest/testing';
import { afterEach, expect, it } from 'vitest';
import { FORMATS_FOLDER } from './format-sample';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const THROTTLE_MS = 10_000;
const THROTTLED = [400, { __type: 'com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException' }];

/** Stands before DynamoDB, and answers one operation by itself for ten seconds from its first use. */
async function startProxy() {
  let fault;
  const server = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const body = await buffer(incoming);
    const isAffected = headers['x-amz-target'].endsWith(`.${fault.operation}`);
    if (isAffected && Date.now() < (fault.until ??= Date.now() + THROTTLE_MS)) {
      const [status, answer] = fault.answer(JSON.parse(body));
      return response.writeHead(status, { 'content-type': 'application/x-amz-json-1.0' }).end(JSON.stringify(answer));
    }
    request(testCluster().dynamoEndpoint, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanup.add(() => server.close());
  const throttle = (operation, answer) => (fault = { operation, answer });
  return { url: `http://127.0.0.1:${server.address().port}`, throttle };
}

it.each([
  ['errors', () => THROTTLED],
  ['unprocessed items', ({ RequestItems }) => [200, { UnprocessedItems: RequestItems }]],
])('a restore outlasts ten seconds of %s, and a backup as many of throttled scans', async (_, answer) => {
  const proxy = await startProxy();
  const installation = new Installation(cleanup, { DYNAMODB_ENDPOINT: proxy.url });
  const getCounts = async (...args) => {
    const result = await installation.run([...args, '--json']);
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('DynamoDB is throttling') });
    const { items, rows } = JSON.parse(result.stdout).counts;
    return { items, rows };
  };

  proxy.throttle('BatchWriteItem', answer);
  const restored = await getCounts('restore', join(FORMATS_FOLDER, '1', 'archive.ndjson.gz'));
  expect(restored.items).toBeGreaterThan(0);
  proxy.throttle('Scan', () => THROTTLED);
  expect(await getCounts('backup', join(installation.home, 'copy'))).toEqual(restored);
});
