import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { contentService } from '@crowsnest/content';
import { StoreFormat } from '@crowsnest/dynamo';
import { tablesByService } from '@crowsnest/entities';
import { gatewayService } from '@crowsnest/gateway';
import { ingestService } from '@crowsnest/ingest';
import { Database } from '@crowsnest/momentum';
import { notifierService } from '@crowsnest/notifier';
import { startService } from '@crowsnest/platform';
import { Cleanup, eventually, Installation, onCluster, openTestHost } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { extract } from 'tar';
import { FORMATS_FOLDER, getReplayEnvironment } from './format-sample';
import { readResponses } from './full-sample/responses';
import { continueUsingSample, EXPECTED_AFTER_CONTINUING, readSampleResponses, SAMPLE_SETTINGS } from './sample-data';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const samples = readdirSync(FORMATS_FOLDER).filter((name) => /^\d+$/.test(name));
const embedded = onCluster ? it.skip : it;

describe.each(samples)('the data of format %s', (name) => {
  const {
    madeAt,
    settings,
    token,
    answers,
    responses = [],
  } = JSON.parse(readFileSync(join(FORMATS_FOLDER, name, 'answers.json'), 'utf8'));
  const sample = { token, paths: Object.keys(answers) };

  async function expectComplete(installation) {
    const { api } = await installation.up(getReplayEnvironment(madeAt));
    expect(await readSampleResponses(api, sample)).toMatchObject(answers);
    expect(await readResponses(api, responses)).toMatchObject(responses);
    // These lists need summaries, which format 1 did not store.
    const getTitles = async (path) => (await api.as(token).get(`/api/v3${path}`)).body.map(({ title }) => title);
    expect(await getTitles('/repos/mona/notes/issues?labels=docs')).toEqual(['A typo']);
    expect(await getTitles('/issues?filter=created')).toEqual(['Mend it', 'A typo']);
    const tickets = await api.tickets();
    for (const [query, repos] of [
      ['team=core', ['acme/api', 'acme/web']],
      ['assignee=mona&red=true&sort=failures', ['acme/api']],
    ]) {
      const { items, total } = (await api.get(`/api/v1/tickets?${query}`)).body;
      expect([total, items.map(({ repo }) => repo).sort()]).toEqual([repos.length, repos]);
    }
    const red = tickets.filter(({ redSince }) => redSince);
    expect((await api.get('/api/v1/coverage')).body).toEqual({
      repositories: answers['/api/v1/coverage']?.repositories ?? tickets.length,
      red: red.length,
    });
    expect((await api.get('/api/v1/tickets/check?repo=*')).body).toMatchObject({ isGreen: false, items: red });
    expect(await continueUsingSample(api, sample)).toEqual(EXPECTED_AFTER_CONTINUING);
    expect(await api.waitForTicket('acme/api')).toMatchObject({ status: 'open', redWorkflowCount: 1 });
    await api.report({
      repo: 'acme/api',
      repoHost: 'git.example',
      status: 'success',
      workflowName: 'CI',
      job: 'test',
      runNumber: 6,
    });
    await eventually(async () => expect((await api.waitForTicket('acme/api')).status).toBe('done'));
  }

  embedded('opens as a data folder', async () => {
    const installation = new Installation(cleanup, { ...SAMPLE_SETTINGS, ...settings });
    const cwd = join(installation.home, '.crowsnest');
    mkdirSync(cwd);
    await extract({ file: join(FORMATS_FOLDER, name, 'data.tar.br'), cwd });
    await expectComplete(installation);
  });

  embedded('restores from its archive', async () => {
    const installation = new Installation(cleanup, { ...SAMPLE_SETTINGS, ...settings });
    expect(await installation.run(['restore', join(FORMATS_FOLDER, name, 'archive.ndjson.gz')])).toMatchObject({
      code: 0,
    });
    await expectComplete(installation);
  });
});

describe('a start', () => {
  it('takes a store through each migration that it has not had, and refuses it in an older release', async () => {
    const host = await openTestHost(cleanup);
    const ran = [];
    const step = (name, fault) => async () => (ran.push(name), fault && Promise.reject(fault));
    const start = (...migrations) => startService({ ...notifierService, migrations }, host);
    await start();
    await expect(start(step('to 2'), step('to 3, cut short', new Error('cut short')))).rejects.toThrow('cut short');
    await start(step('to 2'), step('to 3'));
    await start(step('to 2'), step('to 3'));
    expect(ran).toEqual(['to 2', 'to 3, cut short', 'to 3']);

    await expect(start()).rejects.toThrow(/notifications has format 3, and this release of Crowsnest knows up to 1/);
    expect(await new StoreFormat(host.dynamo, tablesByService(host.dynamo).notifier).read()).toEqual({ format: 3 });
  });

  it('leaves stores that the first release refuses, even if only one of its services is started', async () => {
    const host = await openTestHost(cleanup);
    for (const service of [gatewayService({}), ingestService, contentService, notifierService]) {
      await startService(service, host);
      await expect(startService({ ...service, migrations: [] }, host)).rejects.toThrow(/knows up to 1/);
    }
  });

  it('refuses a newer database', async () => {
    const { settings } = await openTestHost(cleanup);
    const database = await Database.open(settings);
    await database.asService((sql) =>
      sql.query("INSERT INTO migrations (timestamp, name) VALUES (1000000000999, 'Later')"),
    );
    await database.close();
    await expect(Database.open(settings)).rejects.toThrow(/^Momentum's database has format \d+, and this release/);
  });

  embedded('refuses a newer data folder before it opens anything in it', async () => {
    const installation = new Installation(cleanup);
    const folder = join(installation.home, '.crowsnest');
    mkdirSync(folder);
    writeFileSync(join(folder, 'format'), '2\n');
    expect(await installation.run(['up'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^The data folder .* has format 2, .*\n$/),
    });
    expect(readdirSync(folder)).toEqual(['format', 'lock']);
  });
});
