import { setTimeout } from 'node:timers/promises';
import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { mustBeAudited } from './audited-routes';
import { getOperation, getRouteKey, listOperations, prepare, send } from './requests';
import { PRIVATE_TEXT } from './resource-factories';
import { CALLERS, ROUTE_TABLE } from './route-table';
import { Scenario } from './scenario';
import { createTestEnvironment, install, startFakeServers, WEBHOOK_SECRET } from './test-environment';

const cleanup = new Cleanup();
let environment, readScenario;
beforeAll(async () => {
  const fakes = await startFakeServers(cleanup);
  environment = await createTestEnvironment(await (await install(cleanup, fakes)).start(), fakes);
  readScenario = new Scenario(environment);
});
afterAll(() => cleanup.run());

const nearMiss = (token) => token.replace(/.$/, (last) => (last === '0' ? '1' : '0'));

async function expectAuditEntry(since, { token }) {
  await eventually(async () => {
    const entries = await environment.admin.all(`/api/v1/audit?since=${since}`);
    expect(entries).toContainEqual(expect.objectContaining({ actor: expect.any(String), address: '127.0.0.1' }));
    for (const secret of [token ?? 'cnt_', WEBHOOK_SECRET, new URL(environment.receiver.url).pathname])
      expect(JSON.stringify(entries)).not.toContain(secret);
  });
}

async function getStatuses(routeCase) {
  const { url } = environment.admin;
  const isRead = getOperation(routeCase).method === 'GET';
  const statuses = [];
  let scenario;
  for (const caller of CALLERS) {
    scenario ??= isRead ? readScenario : new Scenario(environment, routeCase[2]?.needsOwnCallers);
    const call = await prepare(scenario, routeCase, caller);
    const before = isRead ? [] : await scenario.snapshot();
    const isAudited = mustBeAudited(getOperation(routeCase));
    // The entries of the scenario's own set-up must not have the same time.
    if (isAudited) await setTimeout(2);
    const since = new Date().toISOString();
    const { status, text } = await send(url, call);
    if (isAudited && status < 400) await expectAuditEntry(since, call);
    statuses.push(`${status}${text.includes(PRIVATE_TEXT) ? '*' : ''}`);

    expect(text).not.toContain(new URL(environment.receiver.url).pathname);
    if (caller !== 'admin') expect(text).not.toContain(WEBHOOK_SECRET);
    if (caller === 'nobody' && status === 401)
      for (const token of ['guess', nearMiss(await scenario.fill('{ownerToken}'))])
        expect((await send(url, { ...call, token })).status).toBe(401);
    // A successful write changes the scenario, so the next caller gets a new one. A rejected write must change nothing.
    if (status < 400) scenario = undefined;
    else if (!isRead) expect([caller, await scenario.snapshot()]).toEqual([caller, before]);
  }
  return statuses.join(' ');
}

it('the table has every route of the OpenAPI document, and no other', async () => {
  const served = listOperations((await environment.admin.get('/openapi.json')).body).map(getRouteKey);
  expect([...new Set(ROUTE_TABLE.map(getOperation).map(getRouteKey))].sort()).toEqual(served.sort());
});

const byRepositoryId = ROUTE_TABLE.filter(([, request]) => / R/.test(request)).map(([statuses, request, options]) => [
  statuses,
  request.replace(' R', ' /api/v3/repositories/{repoId}'),
  options,
]);

describe(`to ${CALLERS.join(', ')}`, () => {
  for (const routeCase of [...ROUTE_TABLE, ...byRepositoryId]) {
    const [statuses, request] = routeCase;
    it(`${request} answers ${statuses}`, async () => expect(await getStatuses(routeCase)).toBe(statuses));
  }
});
