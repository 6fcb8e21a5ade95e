import { Cleanup, scrape, sumMetric } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { request } from 'undici';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
let admin, anyone;
beforeAll(async () => void ({ admin, anyone } = await startGateway(cleanup, { CROWSNEST_RATE_LIMIT: '40' })));
afterAll(() => cleanup.run());

const LIST = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
const CALL = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_causes' } };

describe('/mcp', () => {
  it('answers plain JSON-RPC with JSON, without a handshake or a session', async () => {
    const { status, headers, body } = await admin.post('/mcp', LIST);
    expect([status, headers.get('mcp-session-id'), body.result.tools[0].name]).toEqual([
      200,
      null,
      'list_red_repositories',
    ]);
    expect((await admin.post('/mcp', { jsonrpc: '2.0', method: 'notifications/initialized' })).status).toBe(202);
    expect(await admin.post('/mcp', '{"jsonrpc":')).toMatchObject({ status: 400, body: { error: { code: -32_700 } } });
    for (const method of ['GET', 'DELETE']) expect((await admin.send(method, '/mcp')).status).toBe(405);
  });

  it('needs a bearer token, and takes no cookie in its place', async () => {
    const [cookie] = (await anyone.post('/auth/session', { token: admin.token })).headers.getSetCookie()[0].split(';');
    for (const headers of [{}, { cookie, origin: admin.url }]) {
      const response = await anyone.post('/mcp', LIST, headers);
      expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    }
  });

  it('refuses other origins, also one that agrees with the Host header', async () => {
    const send = async (origin, host = new URL(admin.url).host) => {
      const headers = { origin, host, authorization: `Bearer ${admin.token}`, 'content-type': 'application/json' };
      const { statusCode, body } = await request(`${admin.url}/mcp`, {
        method: 'POST',
        headers,
        body: JSON.stringify(LIST),
      });
      await body.dump();
      return statusCode;
    };
    expect(await send(admin.url)).toBe(200);
    for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1']) expect(await send(origin)).toBe(403);
    expect(await send('http://other.example', 'other.example')).toBe(403);
  });

  it("charges each tool's requests to the caller's rate limit, and counts the calls", async () => {
    const greedy = await admin.createUser('greedy');
    const { body } = await greedy.post(
      '/mcp',
      Array.from({ length: 45 }, (_, id) => ({ ...CALL, id })),
    );
    const limited = body.filter(({ result }) =>
      /^The rate limit is used up\. Try again in \d+ s/.test(result.content[0].text),
    );
    expect(limited).toHaveLength(6);
    expect((await greedy.post('/mcp', LIST)).status).toBe(429);
    const labels = { tool: 'list_causes', outcome: 'rejected' };
    expect(sumMetric(await scrape(admin), 'crowsnest_mcp_tool_calls_total', labels)).toBe(45);
  });
});
