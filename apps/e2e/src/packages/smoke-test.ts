import assert from 'node:assert/strict';
import type { Server } from '@crowsnest/testing';

/** Uses each embedded engine, loads the web app and the API reference, and stops the server. */
export async function runSmokeTest({ api, program }: Server): Promise<void> {
  assert.equal((await api.report({ repo: 'acme/api', status: 'failure' })).status, 202);
  assert.equal((await api.waitForDiscussedTicket('acme/api')).occurrenceCount, 1);
  assert.equal((await api.post('/api/v1/radars', { name: 'Tools' })).status, 201);

  for (const page of ['/', '/docs']) {
    const { body } = await api.get<string>(page);
    const links = [...body.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, link = '']) => link);
    assert.match(links.join(' '), /\.js\b/, `${page} loads no script`);
    for (const link of links) {
      const { origin, pathname } = new URL(link, api.url + page);
      assert.equal(origin, api.url);
      assert.equal((await api.get(pathname)).status, 200, pathname);
    }
  }
  assert.equal((await program.stop('SIGTERM')).code, 0);
}
