import { Cleanup, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';

const cleanup = new Cleanup();
let admin, anyone;
beforeAll(async () => {
  admin = await new Installation(cleanup, { CROWSNEST_RATE_LIMIT: '10' }).start();
  anyone = admin.as(undefined);
});
afterAll(() => cleanup.run());

describe('the gateway', () => {
  it('tells anyone that it is alive and ready', async () => {
    expect((await anyone.get('/healthz')).body).toEqual({ status: 'alive' });
    expect((await anyone.get('/readyz')).body).toEqual({ status: 'ready', down: [] });
  });

  it('serves one valid OpenAPI document for all services', async () => {
    const { body } = await anyone.get('/openapi.json');
    expect(await new Validator().validate(body)).toEqual({ valid: true });
    expect(Object.keys(body.paths)).toEqual(
      expect.arrayContaining(['/api/v1/me', '/api/v1/events', '/api/v1/tickets/{id}']),
    );
  });

  it('serves the docs page with all that it loads', async () => {
    const links = [...(await anyone.get('/docs')).body.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(
      ([, link]) => link,
    );
    expect(links).toEqual(Array(3).fill(expect.stringMatching(/^\/docs\//)));
    for (const link of links) expect((await anyone.get(link)).status).toBe(200);
  });

  it("carries a caller's request id through to the service", async () => {
    const { headers, body } = await admin.get('/api/v1/tickets/nonsense', { 'x-request-id': 'trace-1' });
    expect([headers.get('x-request-id'), body.requestId]).toEqual(['trace-1', 'trace-1']);
  });

  it('limits each caller alone', async () => {
    const greedy = await admin.createUser('greedy');
    const answers = await Promise.all(Array.from({ length: 12 }, () => greedy.get('/api/v1/me')));
    const refused = answers.filter(({ status }) => status === 429);
    expect(refused.map(({ headers }) => Number(headers.get('retry-after')) > 0)).toEqual([true, true]);
    expect((await admin.get('/api/v1/me')).status).toBe(200);
  });
});
