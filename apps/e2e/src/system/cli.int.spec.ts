import { once } from 'node:events';
import { createServer } from 'node:http';
import { Cleanup, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
const installation = new Installation(cleanup, { CROWSNEST_METRIC_RETENTION_DAYS: '0' });
let api;
beforeAll(async () => void (api = await installation.start()));
afterAll(() => cleanup.run());

const crowsnest = (line, settings, input) =>
  installation.run(line.split(' '), { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token, ...settings }, input);

describe('the CLI', () => {
  it('reports, lists, resolves and reopens', async () => {
    expect(await crowsnest('report cycle/api failure -m \u001b[2Jbroken\u202e')).toEqual({
      code: 0,
      stdout: 'Reported cycle/api: failure.\n',
      stderr: '',
    });
    const ticket = await api.waitForDiscussedTicket('cycle/api');
    expect(JSON.parse((await crowsnest('tickets --owner cycle --json')).stdout)).toEqual([ticket]);
    expect((await crowsnest('tickets --owner cycle')).stdout).toMatch(
      /^REPOSITORY +STATUS.*\ncycle\/api +open +1 +just now +just now +- +- +broken\n$/,
    );

    expect((await crowsnest('resolve CYCLE/api')).stdout).toBe('Resolved cycle/api.\n');
    expect((await crowsnest('tickets --repo cycle/api')).stdout).toBe('No open tickets.\n');
    expect(JSON.parse((await crowsnest(`reopen ${ticket.id} --json`)).stdout).status).toBe('open');
  });

  it('gates a deploy on the latest run of each job', async () => {
    const inRun = (id) => ({
      GITHUB_ACTIONS: 'true',
      GITHUB_REPOSITORY: 'gated/api',
      GITHUB_WORKFLOW: 'CI',
      GITHUB_JOB: 'test',
      GITHUB_RUN_ID: id,
    });
    await crowsnest('report failure', inRun('1'));
    await crowsnest('report success --job docs', inRun('2'));
    await api.waitUntilApplied('gated/api');
    await api.send('PATCH', `/api/v1/tickets/${(await api.waitForTicket('gated/api')).id}`, { status: 'done' });
    expect(await crowsnest('gate gated/* gated/typo')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(
        /^The gate is closed.\n.*test has not run since it failed.*\n.*gated\/typo matches no/,
      ),
    });
    expect((await crowsnest('workflows remove gated/api ci')).stdout).toBe('Removed CI from gated/api.\n');
    expect(await crowsnest('gate gated/api')).toMatchObject({ code: 0, stdout: 'gated/api is green.\n' });
  });

  it('fills in the run inside GitHub Actions', async () => {
    const job = { GITHUB_ACTIONS: 'true', GITHUB_REPOSITORY: 'job/api', GITHUB_RUN_ID: '5', GITHUB_WORKFLOW: 'CI' };
    for (const line of ['report failure', 'report job/api failure']) expect((await crowsnest(line, job)).code).toBe(0);
    await api.waitUntilApplied('job/api');
    expect(await api.waitForTicket('job/api')).toMatchObject({
      occurrenceCount: 1,
      runUrl: 'https://github.com/job/api/actions/runs/5',
    });
  });

  it('sends a file from standard input', async () => {
    const { stdout } = await crowsnest(
      'report --file -',
      {},
      '{"repo":"file/api","status":"failed"}\n{"repo":"file/api","status":"skipped"}',
    );
    expect(stdout).toBe('Accepted: 1.\nIgnored entry 2: A skipped run has no verdict.\n');
  });

  it('repeats a report whose answer was lost, and it counts once', async () => {
    let requests = 0;
    const flaky = createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray());
      const answer = await api.report(body, { 'idempotency-key': request.headers['idempotency-key'] });
      if (++requests === 1) response.destroy();
      else response.writeHead(answer.status).end(JSON.stringify(answer.body));
    }).listen(0, '127.0.0.1');
    cleanup.add(() => flaky.close());
    await once(flaky, 'listening');

    const { code } = await crowsnest('report lost/api failure', {
      CROWSNEST_URL: `http://127.0.0.1:${flaky.address().port}`,
    });
    await api.waitUntilApplied('lost/api');
    expect([code, requests, (await api.waitForTicket('lost/api')).occurrenceCount]).toEqual([0, 2, 1]);

    const CROWSNEST_URL = `http://127.0.0.1:${flaky.address().port}`;
    flaky.removeAllListeners('request').on('request', (_, response) => response.destroy());
    expect(await crowsnest('tickets', { CROWSNEST_URL })).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('Cannot reach'),
    });
  });

  it('makes a token that a script can capture, and revokes it', async () => {
    const CROWSNEST_TOKEN = (await crowsnest('token create ci --repos ci/*')).stdout.trim();
    const codes = await Promise.all(
      ['report ci/api failure', 'report other/api failure'].map((line) => crowsnest(line, { CROWSNEST_TOKEN })),
    );
    expect(codes.map(({ code }) => code)).toEqual([0, 4]);

    const [{ id }] = JSON.parse((await crowsnest('token list --json')).stdout);
    await crowsnest(`token revoke ${id}`);
    expect((await api.as(CROWSNEST_TOKEN).get('/api/v1/me')).status).toBe(401);
  });

  it.each([
    ['report acme/api pending', 1, 'status must be'],
    ['resolve no/ticket', 1, 'no/ticket has no ticket'],
    ['report failure', 2, 'Give a repository and a status'],
    ['report --file absent.ndjson', 2, 'Cannot read absent.ndjson'],
    ['tickets --colour', 2, 'unknown option'],
  ])('ends `%s` with the code %i', async (line, code, cause) => {
    expect(await crowsnest(line)).toEqual({ code, stdout: '', stderr: expect.stringContaining(cause) });
  });
});

describe('the stars commands', () => {
  it('shows every stage of a large import, and fails on a bad row that is found after the response began', async () => {
    const rows = Array.from({ length: 20 }, (_, day) => `2025-01-${10 + day},large/repo,${day},${'x'.repeat(100_000)}`);
    const csv = ['date,repo,stars,notes', ...rows].join('\n');
    const { code, stdout, stderr } = await crowsnest('stars import - --json', {}, csv);
    expect([code, JSON.parse(stdout).rows]).toEqual([0, 20]);
    expect(stderr).toMatch(
      /^(. MB read\n)+0% of 2 MB uploaded\n(.*uploaded\n){5,}0% of 2 MB checked\n(.*checked\n){3,}100% of 20 rows\n$/,
    );

    expect(await crowsnest('stars import -', {}, `${csv}\n2025-01-30,large/repo,many`)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/checked\nLine 22, column stars: .* Nothing was imported.\n$/),
    });
  });

  it('imports with progress, and can import its own export', async () => {
    const imported = await crowsnest(
      'stars import - --date-format DD/MM/YYYY',
      {},
      'date;repo;stars\n01/02/2025;-cli/repo;1.000\n02/02/2025;-cli/repo;900',
    );
    expect(imported).toEqual({
      code: 0,
      stderr: '100% of 2 rows\n',
      stdout: expect.stringContaining('Imported 2 rows of 1 repository.'),
    });
    const { stdout: csv } = await crowsnest('stars export -- -cli/repo');
    expect(csv.split('\n')[2]).toBe("2025-02-02,'-cli/repo,900,-100,,-10,false,false,false,true,false");
    expect((await api.post('/api/v1/star-metrics/import', csv, { 'content-type': 'text/csv' })).body).toMatchObject({
      rows: 2,
      repositories: 1,
      declines: 1,
    });
    expect(await crowsnest('stars import -', {}, 'date,repo,stars\n01/02/2025,a/b,1')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('set dateFormat'),
    });
  });
});
