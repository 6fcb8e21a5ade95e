import { Cleanup } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { getOperation, operationsIn, prepare, send, shapeOf } from './requests';
import { HUSH } from './resources';
import { CALLERS, ROUTE_TABLE } from './route-table';
import { Scene } from './scenario';
import { groundsOf, install, startNeighbours, WEBHOOK_SECRET } from './test-environment';

const cleanup = new Cleanup();
let grounds, sceneForReads;
beforeAll(async () => {
  const neighbours = await startNeighbours(cleanup);
  grounds = await groundsOf(await (await install(cleanup, neighbours)).start(), neighbours);
  sceneForReads = new Scene(grounds);
});
afterAll(() => cleanup.run());

const nearMiss = (token) => token.replace(/.$/, (last) => (last === '0' ? '1' : '0'));

async function statusesOf(line) {
  const { url } = grounds.admin;
  const isRead = getOperation(line).method === 'GET';
  const statuses = [];
  let scene;
  for (const caller of CALLERS) {
    scene ??= isRead ? sceneForReads : new Scene(grounds);
    const call = await prepare(scene, line, caller);
    const before = isRead ? [] : await scene.look();
    const { status, text } = await send(url, call);
    statuses.push(`${status}${text.includes(HUSH) ? '*' : ''}`);

    expect(text).not.toContain(new URL(grounds.receiver.url).pathname);
    if (caller !== 'admin') expect(text).not.toContain(WEBHOOK_SECRET);
    if (caller === 'nobody' && status === 401)
      for (const token of ['guess', nearMiss(await scene.fill('{ownerToken}'))])
        expect((await send(url, { ...call, token })).status).toBe(401);
    // What a write has changed is of no use to the next caller, and a refused one must have changed nothing.
    if (status < 400) scene = undefined;
    else if (!isRead) expect([caller, await scene.look()]).toEqual([caller, before]);
  }
  return statuses.join(' ');
}

it('the table has every route of the OpenAPI document, and no other', async () => {
  const served = operationsIn((await grounds.admin.get('/openapi.json')).body).map(shapeOf);
  expect([...new Set(ROUTE_TABLE.map(getOperation).map(shapeOf))].sort()).toEqual(served.sort());
});

const byRepositoryId = ROUTE_TABLE.filter(([, request]) => / R/.test(request)).map(([statuses, request, extras]) => [
  statuses,
  request.replace(' R', ' /api/v3/repositories/{repoId}'),
  extras,
]);

describe(`to ${CALLERS.join(', ')}`, () => {
  for (const line of [...ROUTE_TABLE, ...byRepositoryId]) {
    const [statuses, request] = line;
    it(`${request} answers ${statuses}`, async () => expect(await statusesOf(line)).toBe(statuses));
  }
});
