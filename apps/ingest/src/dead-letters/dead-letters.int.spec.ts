import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { IngestFixture } from '../testing/ingest-fixture';

const cleanup = new Cleanup();
let fixture, api;
beforeAll(async () => void ({ api } = fixture = await IngestFixture.start(cleanup)));
afterAll(() => cleanup.run());

async function publishInvalid(text) {
  await fixture.service.host.bus.publish(TOPICS.workflowEvents, [{ key: 'acme/api', value: Buffer.from(text) }]);
  return waitForDeadLetter(({ value }) => value === text);
}

function waitForDeadLetter(matches) {
  return eventually(async () => {
    const found = (await api.all('/api/v1/dead-letters')).find(matches);
    expect(found).toBeDefined();
    return found;
  });
}

describe('an invalid record', () => {
  it('is kept as a dead letter, with the reason', async () => {
    const letter = await publishInvalid('{"status":"failure"}');
    expect(letter).toMatchObject({ consumer: 'ingest', key: 'acme/api', reason: 'Entry 1: repo is required' });
    expect((await api.get(`/api/v1/dead-letters/${letter.id}`)).body).toEqual(letter);
  });

  it('comes back as a new dead letter if it fails again after a replay', async () => {
    const letter = await publishInvalid('{"repo":"acme/api"}');
    expect((await api.post(`/api/v1/dead-letters/${letter.id}/replay`)).status).toBeLessThan(300);
    await waitForDeadLetter(({ id, value }) => value === letter.value && id !== letter.id);
    expect((await api.get(`/api/v1/dead-letters/${letter.id}`)).status).toBe(404);
  });

  it('can be dropped', async () => {
    const path = `/api/v1/dead-letters/${(await publishInvalid('not JSON')).id}`;
    expect([(await api.send('DELETE', path)).status, (await api.get(path)).status]).toEqual([204, 404]);
  });
});
