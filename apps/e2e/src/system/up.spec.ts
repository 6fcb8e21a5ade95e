import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Cleanup, createTempFolder, eventually, Installation, TestProcess } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const unset = { CROWSNEST_ADMIN_TOKEN: undefined, CROWSNEST_GITHUB_WEBHOOK_SECRET: undefined };

function listeningPorts(pid) {
  // The process can close a descriptor after it has been listed.
  const sockets = readdirSync(`/proc/${pid}/fd`)
    .map((fd) => statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false }))
    .filter((file) => file?.isSocket())
    .map((socket) => socket.ino);
  return ['tcp', 'tcp6']
    .filter((table) => existsSync(`/proc/net/${table}`))
    .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A' && sockets.includes(Number(fields[9])))
    .map((fields) => parseInt(fields[1].split(':')[1], 16));
}

describe('crowsnest up', () => {
  it('says where everything is, prints a command that runs, and keeps its data over Ctrl-C', async () => {
    const folder = join(createTempFolder(cleanup), "Mona's data");
    const installation = new Installation(cleanup, { ...unset, CROWSNEST_DATA_DIR: folder });
    const { program, api } = await installation.up();
    const command = await eventually(() => /^ +(node .*)$/m.exec(program.stdout)[1]);
    const token = readFileSync(join(folder, 'admin-token'), 'utf8').trim();
    for (const place of [
      `${api.url}/webhooks/github`,
      join(folder, 'admin-token'),
      join(folder, 'github-webhook-secret'),
    ]) {
      expect(program.stdout).toContain(place);
    }

    expect(await new TestProcess(['sh', '-c', command], createTempFolder(cleanup)).finished).toMatchObject({ code: 0 });
    const ticket = await eventually(async () => {
      const [found] = await api.as(token).tickets();
      expect(found).toMatchObject({ repo: 'acme/api', discussion: { number: 1 } });
      return found;
    });
    const { code, stdout, stderr } = await program.stop('SIGINT');
    expect([code, stderr, stdout.includes(token)]).toEqual([0, '', false]);

    expect(await (await installation.up()).api.as(token).tickets()).toEqual([ticket]);
  });

  it("signs its requests to DynamoDB with the credentials of the user's AWS profile", async () => {
    const authorizations = [];
    const dynamo = createHttpServer((request, response) => {
      authorizations.push(request.headers.authorization);
      response.writeHead(500).end();
    }).listen(0, '127.0.0.1');
    cleanup.add(() => dynamo.close().closeAllConnections());
    await once(dynamo, 'listening');
    const file = join(createTempFolder(cleanup), 'credentials');
    writeFileSync(file, '[work]\naws_access_key_id = FROMPROFILE\naws_secret_access_key = secret\n');

    new Installation(cleanup).spawn(['up'], {
      DYNAMODB_ENDPOINT: `http://127.0.0.1:${dynamo.address().port}`,
      AWS_REGION: 'eu-west-1',
      AWS_PROFILE: 'work',
      AWS_SHARED_CREDENTIALS_FILE: file,
      AWS_EC2_METADATA_DISABLED: 'true',
    });
    await eventually(() => expect(authorizations[0]).toContain('Credential=FROMPROFILE/'));
  });

  describe('while it is running', () => {
    const shared = new Cleanup();
    const installation = new Installation(shared);
    let program, api;
    beforeAll(async () => void ({ program, api } = await installation.up()));
    afterAll(() => shared.run());

    (process.platform === 'linux' ? it : it.skip)('listens on one port', async () => {
      await api.waitUntilApplied('acme/api');
      expect(listeningPorts(program.pid)).toEqual([Number(new URL(api.url).port)]);
    });

    it('refuses to start a second time, unless the first process has crashed', async () => {
      expect(await installation.run(['up'])).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/^The data folder .* is in use.*\n$/),
      });
      await program.stop('SIGKILL');
      expect((await (await installation.up()).api.get('/readyz')).status).toBe(200);
    });
  });

  it('ends with one plain message where it cannot start', async () => {
    const taken = createServer().listen(0, '127.0.0.1');
    cleanup.add(() => taken.close());
    await once(taken, 'listening');
    const installation = new Installation(cleanup);
    const failure = (message) => ({ code: 1, stdout: '', stderr: expect.stringMatching(message) });

    expect(await installation.run(['up'], { PORT: String(taken.address().port) })).toEqual(
      failure(/^Port \d+ .* is already in use.*\n$/),
    );
    expect(await installation.run(['serve', 'tickets'])).toEqual(
      failure(/^Bad settings:\n +KAFKA_BROKERS .*\n +DYNAMODB_ENDPOINT .*\n$/),
    );
    writeFileSync(join(installation.home, '.env'), 'CROWSNEST_RATE_LIMIT=plenty\n');
    expect(await installation.run(['up'])).toEqual(
      failure(/^Bad settings: CROWSNEST_RATE_LIMIT must be a whole number.*\n$/),
    );
    expect(await installation.run(['up'], { CROWSNEST_RATE_LIMIT: '0', CROWSNEST_DATA_DIR: '.env' })).toEqual(
      failure(/^Cannot use the data folder.*\n$/),
    );
  });
});
