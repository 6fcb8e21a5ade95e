import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildJunitReport, Cleanup, eventually, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
const installation = new Installation(cleanup);
let api;
beforeAll(async () => void (api = await installation.start()));
afterAll(() => cleanup.run());

const ERROR = 'src/cart.c:4:1: error: unknown type name';
const crowsnest = (line, input) =>
  installation.run(line.split(' '), { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token }, input);
function write(name, text) {
  const path = join(installation.home, name);
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, text);
  return path;
}

describe('`explain`', () => {
  const explain = (args, input) =>
    installation.run(['explain', ...args], { CROWSNEST_URL: 'http://127.0.0.1:1' }, input);

  it('needs no server, and judges each file by itself', async () => {
    const files = [
      write('a.log', `compiling\n${ERROR}\n`),
      write('b.xml', buildJunitReport({ totals: 'no', adds: null })),
      write('c.log', ''),
    ];
    expect(JSON.parse((await explain(['--json', ...files])).stdout)).toMatchObject([
      {
        file: files[0],
        headline: ERROR,
        excerpt: [{ line: 1 }, { line: 2, text: ERROR }],
        failedTests: [],
        category: 'code',
        signature: null,
      },
      {
        file: files[1],
        headline: 'Cart.totals: no',
        failedTests: ['Cart.totals'],
        tests: { passed: 1, failed: 1, skipped: 0, flaky: 0 },
      },
      { file: files[2], headline: null, excerpt: [] },
    ]);
    expect(await explain([], `\x1b[2Jcompiling\n${ERROR}`)).toEqual({
      code: 0,
      stdout: `${ERROR}\nCategory: code (line 2)\n\n  1  compiling\n> 2  ${ERROR}\n`,
      stderr: '',
    });
    expect(await explain(['absent.log', files[0]])).toMatchObject({
      code: 2,
      stdout: expect.stringContaining(ERROR),
      stderr: expect.stringContaining('Cannot read absent.log'),
    });
  });
});

describe('`report`', () => {
  it('uploads a large log and the reports that a glob matches, which the other commands then show', async () => {
    const log = write('build.log', `${'compiling one more module\n'.repeat(50_000)}${ERROR}\n`);
    write('reports/a/one.xml', buildJunitReport({ totals: 'no' }));
    write(
      'reports/b/one.xml',
      buildJunitReport({
        taxes: 'flaky',
        ...Object.fromEntries(Array.from({ length: 5_000 }, (_, index) => [index, null])),
      }),
    );
    expect(
      await crowsnest(`report shop/api failure --log ${log} --junit ${installation.home}/reports/**/*.xml`),
    ).toEqual({
      code: 0,
      stdout: `Reported shop/api: failure.\nDiagnosis: ${ERROR}\nTests: 1 failed, 1 flaky, 5,000 passed, 0 skipped\n`,
      stderr: '',
    });
    await eventually(async () => expect((await api.waitForTicket('shop/api')).diagnosis?.headline).toBe(ERROR));
    expect((await crowsnest('tickets --repo shop/api')).stdout).toContain(ERROR);
    expect((await crowsnest('why shop/api')).stdout).toMatch(
      /> 50001 {2}src\/cart\.c[^]*Failed tests:\n {2}Cart\.totals\n$/,
    );
    expect((await crowsnest('tests --flaky')).stdout).toMatch(/^REPOSITORY.*\nshop\/api +- +Cart\.taxes +- +1 +R\n$/);
  });

  it('still reports the run if its files are missing or are no reports', async () => {
    const junk = write('junk.xml', 'x'.repeat(500_000));
    const { code, stderr } = await crowsnest(`report shop/web failure --log absent.log --junit ${junk}`);
    expect([code, stderr.split('\n')]).toEqual([
      0,
      [expect.stringContaining('Cannot read absent.log'), expect.stringContaining('not a test report'), ''],
    ]);
    expect((await api.waitForTicket('shop/web')).diagnosis).toBeNull();
  });
});

it('a report past the limit is refused, although it does not state its length', async () => {
  const chunk = Buffer.alloc(1024 * 1024, ' ');
  const response = await fetch(`${api.url}/api/v1/test-reports?repo=shop/api&runId=1`, {
    method: 'POST',
    headers: { authorization: `Bearer ${api.token}` },
    body: (async function* () {
      for (let count = 0; count < 52; count++) yield chunk;
    })(),
    duplex: 'half',
  });
  expect([response.status, (await response.json()).detail]).toEqual([413, expect.stringContaining('50 MB')]);
});

it('`log-rules` adds, lists and removes a rule', async () => {
  await crowsnest('log-rules add no.free.seat --title Licenses --category infrastructure');
  expect((await crowsnest('log-rules')).stdout).toMatch(/Licenses +infrastructure +no\.free\.seat/);
  await crowsnest('log-rules remove Licenses');
  expect(await api.all('/api/v1/log-rules')).toEqual([]);
});
