import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parse } from 'csv-parse/sync';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const cleanup = new Cleanup();
let fixture, api;
beforeAll(async () => void ({ api } = fixture = await AllServicesFixture.open(cleanup, ['tickets', 'notifier'])));
afterAll(() => cleanup.run());

const getEntries = (query, count) =>
  eventually(async () => {
    const entries = await api.all(`/api/v1/audit?${query}`, 2);
    expect(entries).toHaveLength(count);
    return entries;
  });

describe('the audit log', () => {
  it('says who changed what, from where, before and after, and never a secret', async () => {
    const mona = await api.createUser('mona', 'admin');
    const { id, secret } = (
      await mona.post('/api/v1/channels', {
        kind: 'webhook',
        name: 'builds',
        url: 'https://hooks.example/first-secret',
      })
    ).body;
    await mona.send('PATCH', `/api/v1/channels/${id}`, {
      url: 'https://hooks.example/second-secret',
      events: ['broke'],
    });
    expect(
      (await mona.post('/api/v1/channels', { kind: 'webhook', name: 'builds', url: 'https://hooks.example/' })).status,
    ).toBe(409);
    await mona.send('DELETE', `/api/v1/channels/${id}`);

    const tokenId = (await api.all('/api/v1/tokens?login=mona'))[0].id;
    const common = { actor: 'mona', tokenId, address: '127.0.0.1', target: 'builds', targetId: id };
    expect(await getEntries('action=channel', 3)).toMatchObject([
      { ...common, action: 'channel.deleted', after: null },
      {
        ...common,
        action: 'channel.updated',
        before: { events: ['broke', 'fixed', 'watch'] },
        after: { events: ['broke'], changedSecrets: ['url'] },
      },
      { ...common, action: 'channel.created', before: null },
    ]);
    const { body } = await api.get('/api/v1/audit?format=ndjson');
    for (const text of ['-secret', secret, mona.token]) expect(body).not.toContain(text);
  });

  it('keeps an entry that could not be published, across a restart', async () => {
    const publish = fixture.host.bus.publish.bind(fixture.host.bus);
    const outage = vi
      .spyOn(fixture.host.bus, 'publish')
      .mockImplementation((topic, messages) =>
        topic === 'audit-events' ? Promise.reject(new Error('down')) : publish(topic, messages),
      );
    expect((await api.send('PUT', '/api/v1/policy?repo=kept/*', { team: 'web' })).status).toBe(200);
    await fixture.stop('tickets');
    outage.mockRestore();
    await fixture.start('tickets');
    api = fixture.api;
    expect(await getEntries('target=kept', 1)).toMatchObject([{ action: 'policy.created', after: { team: 'web' } }]);
  });

  it('records sign-ins, but only so many failures of strangers', async () => {
    const anyone = api.as(undefined);
    for (let count = 0; count < 25; count++) await anyone.post('/auth/session', { token: 'guess' });
    const [cookie] = (await anyone.post('/auth/session', { token: api.token })).headers.getSetCookie()[0].split(';');
    await anyone.post('/auth/sign-out', undefined, { cookie, origin: PUBLIC_URL });
    expect(await getEntries('action=session.ended', 1)).toMatchObject([{ actor: 'admin' }]);
    expect(await getEntries('action=session.started', 1)).toMatchObject([
      { actor: 'admin', after: { method: 'token' } },
    ]);
    expect(JSON.stringify(await getEntries('action=session.refused', 20))).not.toContain('guess');
  });

  it('exports text that a spreadsheet will not run', async () => {
    await api.post('/api/v1/teams', { name: '=cmd|"calc",\'x\'' });
    const [{ id }] = await getEntries('action=team', 1);
    const { body, headers } = await api.get('/api/v1/audit?action=team&format=csv');
    expect(headers.get('content-type')).toContain('text/csv');
    expect(parse(body, { columns: true, bom: true })).toMatchObject([{ id, target: "'=cmd|\"calc\",'x'", before: '' }]);
  });

  it('is paged and filtered across months, and kept for 400 days', async () => {
    for (const login of ['month-1', 'month-2', 'month-3']) {
      fixture.clock.advance({ days: 100 });
      await api.post('/api/v1/users', { login });
    }
    const getTargets = async (query, count) =>
      (await getEntries(`target=month-&${query}`, count)).map(({ target }) => target);
    const [third, second] = await getEntries('target=month-', 3);
    expect(await getTargets(`since=${second.time}&until=${third.time}`, 1)).toEqual(['month-2']);
    expect(await getTargets(`since=${third.time}&until=${second.time}`, 0)).toEqual([]);
    fixture.clock.advance({ days: 199 });
    expect(await getTargets('actor=ADMIN', 3)).toEqual(['month-3', 'month-2', 'month-1']);
    fixture.clock.advance({ days: 2 });
    expect(await getTargets('', 2)).toEqual(['month-3', 'month-2']);
  });
});
