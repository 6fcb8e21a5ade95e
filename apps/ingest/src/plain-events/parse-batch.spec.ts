import { describe, expect, it } from 'vitest';
import { toReport } from '../domain/report';
import { parseBatch } from './parse-batch';

const metadata = { via: 'api', acceptedAt: '2026-12-01T12:00:00.000Z' };
const read = (body) => parseBatch(Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)));
const buildReport = (fields) =>
  toReport(read({ repo: 'acme/api', status: 'failure', ...fields })[0], metadata, 'fallback');

describe('a plain event', () => {
  it('needs only a repository and a status', () => {
    expect(buildReport({}).run).toEqual({
      ...metadata,
      repo: 'acme/api',
      status: 'failure',
      source: 'custom',
      runAttempt: 1,
      reportId: 'fallback',
    });
  });

  it('is read the same however it is written', () => {
    const clean = { repo: 'acme/api', status: 'failure', source: 'github-actions', runId: '9120', runAttempt: 2 };
    const typed = {
      Repo: ' acme/api ',
      STATUS: 'Timed_Out',
      source: 'GitHub Actions',
      run_id: 9120,
      'run-attempt': '2',
    };
    const [run] = read({ ...typed, message: null, branch: '', unknown: { a: 1 } });
    expect(toReport(run, metadata, 'fallback')).toEqual(buildReport(clean));
  });

  it.each([
    ['failure', ['FAILED', 'error', 'timed out', 'startup_failure']],
    ['success', ['Passed', 'succeeded', 'ok']],
  ])('knows the words for %s', (status, words) => {
    expect(words.map((word) => buildReport({ status: word }).run.status)).toEqual(words.map(() => status));
  });

  it.each(['cancelled', 'Canceled', 'skipped'])('is ignored with a reason when %s', (status) => {
    expect(buildReport({ status })).toEqual({ ignored: expect.stringContaining('has no verdict'), repo: 'acme/api' });
  });

  it('has a long message truncated with an ellipsis', () => {
    expect(buildReport({ message: '😀'.repeat(4_000) }).run.message).toBe('😀'.repeat(4_000));
    expect(buildReport({ message: '😀'.repeat(4_001) }).run.message).toBe(`${'😀'.repeat(3_999)}…`);
  });

  it.each(['javascript:alert(1)', 'ftp://ci.example/1', '//ci.example/1', 'https://', 7, {}])(
    'counts without the link %j',
    (runUrl) => {
      expect(buildReport({ runUrl }).run).toMatchObject({ status: 'failure', runUrl: undefined });
    },
  );

  it('loses the password in its link', () => {
    expect(buildReport({ runUrl: 'https://me:secret@ci.example/1' }).run.runUrl).toBe('https://ci.example/1');
  });

  it('ties a repository id to its host', () => {
    expect(buildReport({ repoId: 7, source: 'github-actions' }).run.repoId).toEqual({ host: 'github.com', id: '7' });
    expect(buildReport({ repoId: 7, repo: 'git@git.example:acme/api.git' }).run.repoId.host).toBe('git.example');
  });

  it('has its finish time ignored if that is days in the future', () => {
    expect(buildReport({ finishedAt: '2026-12-01T13:00:00Z' }).run.finishedAt).toBe('2026-12-01T13:00:00.000Z');
    expect(buildReport({ finishedAt: '2062-12-01T13:00:00Z' }).run.finishedAt).toBeUndefined();
  });
});

describe('a batch', () => {
  const line = '{"repo":"acme/api","status":"failure"}';

  it('is an array, or NDJSON as any editor saves it', () => {
    expect(read(`\ufeff${line}\r\n\r\n  ${line}\r\n`)).toEqual(read(`[${line},${line}]`));
    expect(read(`${line}\n`.repeat(1_000))).toHaveLength(1_000);
  });

  it.each([
    ['', 'There is no event'],
    [`${line}\n{"repo":`, 'Entry 2 is not valid JSON'],
    [`[${line},{"status":"failure"}]`, 'Entry 2: repo is required'],
    [`${line}\n\n{"repo":"a/b","status":"pending"}`, /^Entry 2: status must be failure.*\(line 3\)$/],
    [`[${line},null]`, 'Entry 2 must be a JSON object'],
    ['{"repo":["a/b"],"status":"failure"}', 'Entry 1: repo must be text'],
    ['{"repo":"a/b","status":"failure","runNumber":1.5}', 'Entry 1: runNumber must be a whole number'],
    ['{"repo":"a/b","status":"failure","runId":1,"run_id":2}', 'Entry 1: runId is given twice'],
    [`{"repo":"a/b","status":"failure","runId":"${'1'.repeat(256)}"}`, 'runId must be at most 255 characters'],
    [`${line}\n`.repeat(1_001), 'over the limit of 1000 events'],
  ])('is refused whole, with the cause (%#)', (body, cause) => {
    expect(() => read(body)).toThrow(cause);
  });
});
