import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { MEGABYTE, NDJSON, NDJSON_ALL_STAGES } from '@crowsnest/contracts';
import { Cleanup, getTestDataPath, shuffled } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';

const REAL_DATA = getTestDataPath('data', 'stars-2025q1.csv.gz');
const cleanup = new Cleanup();
let api, github;
beforeAll(async () => {
  ({ admin: api, github } = await MomentumFixture.start(cleanup, { CROWSNEST_METRIC_RETENTION_DAYS: '0' }));
});
afterAll(() => cleanup.run());

const send = (body, query = '') =>
  api.post(`/api/v1/star-metrics/import${query}`, body, { 'content-type': 'text/csv' });
const find = async (repo) => (await api.all(`/api/v1/repositories?repo=${repo}`))[0];
const getStarSeries = async (repo) => api.all(`/api/v1/repositories/${(await find(repo)).githubRepoId}/stars`);

/** Ten quiet days from 10 January, and then a spike. */
const createRows = (repo) =>
  Array.from({ length: 11 }, (_, day) => `2025-01-${10 + day},${repo},${day < 10 ? 1_000 + day : 2_000}`);
const toCsv = (rows) => ['date,repo,stars', ...rows].join('\n');

describe('an import', () => {
  it('gives the same in any row order, in parts, gzipped, or twice', async () => {
    const firstRepositories = [{ githubRepoId: expect.any(Number), fullName: 'plain/repo' }];
    const result = {
      rows: 11,
      skipped: 0,
      repositories: 1,
      firstRepositories,
      spikes: 1,
      breakouts: 1,
      coldStarts: 0,
      declines: 0,
    };
    expect((await send(toCsv(createRows('plain/repo')))).body).toEqual(result);
    const expected = await getStarSeries('plain/repo');
    expect(expected.at(-1)).toMatchObject({
      starCount: 2_000,
      dailyChange: 991,
      weeklyChange: 997,
      isSpike: true,
      isBreakout: true,
    });
    expect(await find('PLAIN/repo')).toMatchObject({ currentStars: 2_000, weeklyChange: 997 });
    expect((await find('plain/repo')).githubRepoId).toBeLessThan(0);

    expect((await send(gzipSync(toCsv(shuffled(createRows('Plain/Repo'), 3))))).body).toEqual(result);
    for (const row of shuffled(createRows('parts/repo'), 5)) await send(toCsv([row]));
    expect([await getStarSeries('plain/repo'), await getStarSeries('parts/repo')]).toEqual([expected, expected]);
  });

  it('joins the real repository once someone tracks it, with its activity', async () => {
    await send(toCsv(createRows('former/name')));
    const { id } = github.addRepo({ name: 'real/name', formerNames: ['former/name'], stars: 3_000 });
    const radar = (await api.post('/api/v1/radars', { name: 'Mine' })).body.id;
    await api.post(`/api/v1/radars/${radar}/repos`, { repo: (await find('former/name')).githubRepoId });
    expect([await find('former/name'), await find('real/name')]).toMatchObject([
      undefined,
      { githubRepoId: id, currentStars: 3_000 },
    ]);
    expect(await getStarSeries('real/name')).toHaveLength(12);
    expect((await api.all('/api/v1/activity')).map(({ type }) => type).sort()).toEqual(['breakout', 'spike']);
  });

  it('takes the repository from the request, and says that it skipped a closing total', async () => {
    const { body } = await send('date,day-stars,total-stars\n13-01-2025,5,105\nTotal,5,105', '?repo=single/repo');
    expect(body).toMatchObject({ rows: 1, skipped: 1, message: 'Skipped the closing row of totals, on line 3.' });
    expect(await find('single/repo')).toMatchObject({ ...body.firstRepositories[0], currentStars: 105 });
  });

  it('imports nothing of a file with a bad row, and says where it is', async () => {
    const { body } = await send(toCsv([...createRows('bad/repo'), '2025-01-21,bad/repo,many']));
    expect(body).toMatchObject({ status: 400, errors: [{ line: 13, field: 'stars' }] });
    expect(await find('bad/repo')).toBeUndefined();
  });

  it.each([
    [
      413,
      'limit of 200 MB, unpacked',
      () => Buffer.concat(Array(21).fill(gzipSync(Buffer.alloc(10 * MEGABYTE, '\n')))),
    ],
    [400, 'gzip file is damaged', () => gzipSync(toCsv(createRows('cut/repo'))).subarray(0, 60)],
    [400, 'Save it as CSV', () => Buffer.from('PK\x03\x04'.padEnd(8 * MEGABYTE))],
    [400, 'needs a header row', () => ''],
  ])('answers %i, "%s"', async (status, detail, body) => {
    expect((await send(body())).body).toMatchObject({ status, detail: expect.stringContaining(detail) });
  });

  (REAL_DATA ? it : it.skip)('reads a quarter of real counts (needs TEST_DATA_DIR)', async () => {
    expect((await send(readFileSync(REAL_DATA))).body).toEqual({
      rows: 255_154,
      skipped: 0,
      repositories: 3_565,
      firstRepositories: Array(20).fill(expect.any(Object)),
      spikes: 2,
      breakouts: 490,
      coldStarts: 11,
      declines: 5,
    });
    expect((await getStarSeries('ollama/ollama')).find(({ isBreakout }) => isBreakout).recordedAt).toBe(
      '2025-01-28T00:00:00.000Z',
    );
    const movers = (await api.get('/api/v1/repositories?sort=weeklyChange')).body.items.map(
      ({ weeklyChange }) => weeklyChange,
    );
    expect(movers).toEqual([...movers].sort((a, b) => b - a));
  });
});

describe("an import's progress", () => {
  const padded = (rows) => ['date,repo,stars,notes', ...rows.map((row) => `${row},${'é'.repeat(100_000)}`)].join('\n');

  async function sendForLines(body, accept) {
    const headers = { authorization: `Bearer ${api.token}`, accept };
    const response = await fetch(`${api.url}/api/v1/star-metrics/import`, { method: 'POST', headers, body });
    const lines = (await response.text()).trimEnd().split('\n');
    return { status: response.status, lines: lines.map((line) => JSON.parse(line)) };
  }

  it('covers the check of the unpacked file if the client asks, and otherwise only the rows', async () => {
    const csv = padded(createRows('progress/repo'));
    const stored = [{ done: 11, total: 11 }, { result: expect.objectContaining({ rows: 11 }) }];
    expect(await sendForLines(csv, NDJSON)).toEqual({ status: 200, lines: stored });

    const { lines } = await sendForLines(gzipSync(csv), NDJSON_ALL_STAGES);
    expect(lines.splice(-2)).toEqual(stored);
    const totalBytes = Buffer.byteLength(csv);
    expect([lines[0], lines.at(-1)]).toEqual([0, totalBytes].map((checkedBytes) => ({ checkedBytes, totalBytes })));
    const steps = lines.slice(1).map(({ checkedBytes }, index) => checkedBytes - lines[index].checkedBytes);
    expect(steps.filter((step) => step <= 0 || step > MEGABYTE)).toEqual([]);
  });

  it('ends with the bad row if the client asked for all stages, and otherwise gives way to a 400', async () => {
    const csv = padded([...createRows('refused/repo'), '2025-01-21,refused/repo,many']);
    const problem = { status: 400, code: 'bad-input', errors: [{ line: 13, field: 'stars' }] };
    expect(await sendForLines(csv, NDJSON)).toMatchObject({ status: 400, lines: [problem] });
    const { lines } = await sendForLines(csv, NDJSON_ALL_STAGES);
    expect(lines.at(-1)).toMatchObject({ ...problem, error: expect.stringContaining('Line 13, column stars') });
    expect(await find('refused/repo')).toBeUndefined();
  });
});
