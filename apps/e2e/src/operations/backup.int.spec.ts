import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOPICS } from '@crowsnest/contracts';
import { StoreFormat } from '@crowsnest/dynamo';
import { tablesByService } from '@crowsnest/entities';
import {
  Cleanup,
  createTempFolder,
  eventually,
  FakeGithub,
  FakeJira,
  FakeReceiver,
  Installation,
  onCluster,
  openTestHost,
} from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { AllServicesFixture } from '../cross-service/all-services-fixture';
import { FORMATS_FOLDER } from './format-sample';
import {
  continueUsingSample,
  EXPECTED_AFTER_CONTINUING,
  fillSample,
  readSampleResponses,
  SAMPLE_SETTINGS,
} from './sample-data';

const cleanup = new Cleanup();
let file;
beforeEach(() => void (file = join(createTempFolder(cleanup), 'a backup.gz')));
afterEach(() => cleanup.run());

const EMBEDDED = {
  KAFKA_BROKERS: '',
  DYNAMODB_ENDPOINT: '',
  DYNAMODB_REGION: '',
  DYNAMODB_TABLE_PREFIX: '',
  DATABASE_URL: '',
};
const getFolder = ({ home }) => join(home, '.crowsnest');

/** On this run's kind of engines, unless the settings say otherwise. */
function installed(settings) {
  return new Installation(cleanup, { ...SAMPLE_SETTINGS, ...settings });
}

async function succeeds(installation, ...args) {
  const { code, stdout, stderr } = await installation.run([...args, '--json']);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return JSON.parse(stdout);
}

const failedWith = (pattern) => ({ code: 1, stdout: '', stderr: expect.stringMatching(pattern) });

describe('a backup', () => {
  it('goes from a running laptop to other engines and back, with equal answers', async () => {
    const github = await FakeGithub.start(cleanup);
    const settings = { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token, CROWSNEST_GITHUB_WEBHOOK_SECRET: '' };
    const laptop = installed({ ...settings, ...EMBEDDED });
    const first = await laptop.up();
    const sample = await fillSample(first.api, github, new Date());
    const answers = await readSampleResponses(first.api, sample);
    await succeeds(laptop, 'backup', file);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(await laptop.run(['restore', file])).toEqual(failedWith(/is in use/));
    await first.program.stop();

    const other = installed(settings);
    await succeeds(other, 'restore', file);
    const second = await other.up();
    expect(await readSampleResponses(second.api, sample)).toEqual(answers);
    if (onCluster) {
      await eventually(async () => expect((await second.api.get('/readyz')).status).toBe(200));
      expect(await other.run(['backup', file])).toEqual(failedWith(/service is running/));
      expect((await second.api.get('/api/v1/backup')).status).toBe(409);
    } else {
      const getSecret = (installation) => readFileSync(join(getFolder(installation), 'github-webhook-secret'), 'utf8');
      expect(getSecret(other)).toBe(getSecret(laptop));
    }
    await second.program.stop('SIGTERM');
    await succeeds(other, 'backup', file);
    expect(await other.run(['restore', file])).toEqual(failedWith(/has data already/));

    const home = installed({ ...settings, ...EMBEDDED });
    await succeeds(home, 'restore', file);
    const { api } = await home.up();
    expect(await readSampleResponses(api, sample)).toEqual(answers);
    expect(await continueUsingSample(api, sample)).toEqual(EXPECTED_AFTER_CONTINUING);
  });

  it("keeps a digest's schedule, and a tracker that goes on to close the item that it made before", async () => {
    const [jira, receiver] = [await FakeJira.start(cleanup), await FakeReceiver.start(cleanup, 'webhook')];
    const source = installed(EMBEDDED);
    const { api, program } = await source.up();
    const digest = { day: 'friday', time: '16:00', timeZone: 'Europe/Berlin' };
    await api.post('/api/v1/channels', { kind: 'webhook', url: receiver.url, digest });
    await api.post('/api/v1/trackers', { name: 'ops', ...jira.settings });
    await api.send('PUT', '/api/v1/policy', { autoResolve: true });
    await api.report({ repo: 'acme/api', status: 'failure', runId: 1 });
    const itemsPath = `/api/v1/tickets/${(await api.waitForTicket('acme/api')).id}/tracker-items`;
    await eventually(async () => {
      await api.post(itemsPath, {});
      expect(await api.all(itemsPath)).toMatchObject([{ key: 'OPS-1' }]);
    });
    await program.stop();
    await succeeds(source, 'backup', file);

    const target = installed();
    await succeeds(target, 'restore', file);
    const restored = (await target.up()).api;
    expect(await restored.all('/api/v1/channels')).toMatchObject([{ digest }]);
    expect(await restored.all(itemsPath)).toMatchObject([{ key: 'OPS-1' }]);
    await restored.report({ repo: 'acme/api', status: 'success', runId: 2 });
    await eventually(() => expect(jira.issues).toMatchObject([{ status: { name: 'Done' } }]));
  });

  it('includes the events in topics and outboxes, and applies them once, even if its restore is run twice', async () => {
    const source = installed();
    const running = new Cleanup();
    cleanup.add(() => running.run());
    const fixture = await AllServicesFixture.open(running, ['ingest', 'tickets'], {
      ...source.environment,
      CROWSNEST_ADMIN_TOKEN: 'admin-token',
      CROWSNEST_DATA_DIR: getFolder(source),
    });
    const { api, host } = fixture;
    const failure = { repo: 'acme/api', status: 'failure' };
    await api.report(failure);
    const { id } = await api.waitForTicket('acme/api');
    const publish = host.bus.publish.bind(host.bus);
    host.bus.publish = (topic, messages) =>
      topic === TOPICS.ticketEvents ? Promise.reject(new Error('down')) : publish(topic, messages);
    await api.send('PATCH', `/api/v1/tickets/${id}`, { assignee: 'admin' });
    await fixture.stop('tickets');
    await api.report(failure);
    await fixture.stop('ingest');
    await publish(TOPICS.workflowEvents, [{ key: null, value: Buffer.from(JSON.stringify(failure)) }]);
    await running.run();
    const { checksum } = await succeeds(source, 'backup', file);

    const target = installed();
    await succeeds(target, 'restore', file);
    const { dynamo } = await openTestHost(running, { ...target.environment, CROWSNEST_DATA_DIR: getFolder(target) });
    await new StoreFormat(dynamo, tablesByService(dynamo).tickets).write({ format: 1, restoring: checksum });
    await running.run();
    expect(await target.run(['up'])).toEqual(failedWith(/A restore was cut short/));
    await succeeds(target, 'restore', file);

    const restored = (await target.up()).api;
    await restored.waitForDiscussedTicket('acme/api', 3);
    await eventually(async () => {
      expect((await restored.get('/api/v3/repos/crowsnest/incidents/issues/1')).body.assignee).toMatchObject({
        login: 'admin',
      });
      expect((await restored.get('/metrics')).body).not.toMatch(/^crowsnest_consumer_lag.* [1-9]\d*$/m);
    });
    await restored.waitUntilApplied('acme/api');
    expect(await restored.tickets()).toMatchObject([{ id, occurrenceCount: 3 }]);
  });
});

(onCluster ? describe.skip : describe)('on the embedded engines', () => {
  it('a backup under load holds all that was accepted before it, once', async () => {
    const source = installed();
    const { api } = await source.up();
    let [accepted, isDone] = [0, false];
    const send = async () => {
      while (!isDone && accepted < 50_000)
        if ((await api.report({ repo: `acme/repo-${accepted % 5}`, status: 'failure' })).status === 202) accepted++;
    };
    const load = Promise.all([send(), send(), send()]);
    await eventually(() => expect(accepted).toBeGreaterThan(200));
    const least = accepted;
    await succeeds(source, 'backup', file).finally(() => (isDone = true));
    await load;

    const target = installed();
    await succeeds(target, 'restore', file);
    const restored = (await target.up()).api;
    await restored.waitUntilApplied('acme/repo-0');
    const histories = await Promise.all(
      (await restored.tickets()).map(({ id }) => restored.all(`/api/v1/tickets/${id}/history`)),
    );
    const traces = histories.flat().map(({ traceparent }) => traceparent);
    expect(traces.length).toBeGreaterThanOrEqual(least);
    expect(new Set(traces).size).toBe(traces.length);
  });

  it('a restore refuses a damaged file with exit code 1, and writes nothing', async () => {
    const target = new Installation(cleanup);
    writeFileSync(file, readFileSync(join(FORMATS_FOLDER, '1', 'archive.ndjson.gz')).subarray(0, -200));
    expect(await target.run(['restore', file])).toEqual(failedWith(/is damaged/));
    expect(existsSync(getFolder(target))).toBe(false);
  });

  it('a backup replaces no other file, and needs something to back up', async () => {
    const installation = new Installation(cleanup);
    expect(await installation.run(['backup', file])).toEqual(failedWith(/nothing to back up/));
    writeFileSync(file, 'my notes');
    expect(await installation.run(['backup', file])).toEqual(failedWith(/is not replaced/));
    expect(readFileSync(file, 'utf8')).toBe('my notes');
  });
});
