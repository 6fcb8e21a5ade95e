import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cleanup, createCertificate, eventually, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Agent, request } from 'undici';

const cleanup = new Cleanup();
const installation = new Installation(cleanup);
const { cert, certFile, keyFile, settings } = createCertificate(cleanup, ['localhost']);
const dispatcher = new Agent({ connect: { ca: cert } });
let server, signInLink;

beforeAll(async () => {
  cleanup.add(() => dispatcher.destroy());
  writeFileSync(join(installation.home, 'fleet.yaml'), 'teams:\n  - name: payments\n');
  server = await installation.up({}, ['--tls-cert', certFile, '--tls-key', keyFile, '--config', 'fleet.yaml']);
  signInLink = await eventually(() => /^ +(http\S+)$/m.exec(server.program.stdout)[1]);
});
afterAll(() => cleanup.run());

describe('crowsnest up with a certificate', () => {
  it('gives out https links under the name in the certificate, and secure cookies', async () => {
    const { url } = server.api;
    expect(url).toMatch(/^https:\/\/localhost:\d+$/);
    expect(server.program.stdout).not.toMatch(/http:|reject the certificate/);
    expect(signInLink.startsWith(url)).toBe(true);

    const headers = { authorization: `token ${installation.adminToken}` };
    const user = await (await request(`${url}/api/v3/user`, { dispatcher, headers })).body.json();
    expect(user.url).toBe(`${url}/api/v3/users/admin`);

    const session = await request(`${url}/auth/session`, {
      dispatcher,
      method: 'POST',
      headers: { origin: url, 'content-type': 'application/json' },
      body: JSON.stringify({ token: installation.adminToken }),
    });
    expect(session.headers['set-cookie']).toMatch(/; Secure/);
  });

  it('applies its configuration file, and serves local commands that know nothing of the certificate', async () => {
    expect(await installation.run(['team', 'list'])).toMatchObject({ stdout: expect.stringContaining('payments') });
    expect(await installation.run(['backup', 'all.backup'])).toMatchObject({ code: 0 });
  });

  it('gives an agent https links', async () => {
    const { url } = server.api;
    await installation.run(['report', 'acme/api', 'failure']);
    const params = { name: 'get_issue', arguments: { issue: 'acme/api' } };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    const headers = { authorization: `Bearer ${installation.adminToken}`, 'content-type': 'application/json' };
    await eventually(async () => {
      const response = await request(`${url}/mcp`, { dispatcher, method: 'POST', headers, body });
      expect(await response.body.text()).toContain(`${url}/repos/crowsnest/incidents/issues/1`);
    });
  });

  it("passes the container's health check", async () => {
    Object.assign(installation.environment, settings);
    expect(await installation.checkHealth('gateway', server)).toMatchObject({ code: 0, stderr: '' });
  });

  it('does not send the local token to a server with another certificate', async () => {
    const file = join(installation.home, '.crowsnest', 'running.json');
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), tlsFingerprint: 'AA:BB' }));
    expect(await installation.run(['sign-in'])).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('presents another certificate'),
    });
  });
});
