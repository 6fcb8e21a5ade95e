import { ApiError, deliverySchema, REPO_RETIRED, RUN_FINISHED, runEventSchema, TOPICS } from '@crowsnest/contracts';
import { mutatedBytes, mutatedJson, propertyTestOptions, WEBHOOK_SAMPLES } from '@crowsnest/testing';
import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { summarizeDelivery } from './deliveries/delivery-summary';
import { buildMetadata, toReport } from './domain/report';
import { parseBatch } from './plain-events/parse-batch';
import { parseRecord } from './plain-events/parse-record';
import { PRODUCERS } from './producers';
import { lazyPayload } from './producers/payload';

const metadata = buildMetadata('test', new Date('2026-12-02T00:00:00Z'));
const toBytes = (value) => Buffer.from(JSON.stringify(value));
const summarySchema = deliverySchema.omit({ id: true, receivedAt: true });

const webhook = (name, headers) => async (body) => {
  const incoming = { header: (key) => headers[key], payload: lazyPayload(body), hints: {}, branchPatterns: ['v*'] };
  return [await PRODUCERS[name].read(incoming)].flat().map((parsed) => toReport(parsed, metadata, 'id'));
};
const plain = (body) => parseBatch(body).map((event) => toReport(event, metadata, 'id'));
const topic = (headers) => (value) =>
  parseRecord(
    { topic: TOPICS.workflowEvents, partition: 0, offset: '0', timestamp: 0, key: 'acme/api', headers, value },
    metadata,
    [],
  );

const event = {
  ...{ repo: 'https://git.example/acme/api', status: 'failure', source: 'custom', workflowName: 'CI', workflowId: '3' },
  ...{ runId: '70', runAttempt: 1, runNumber: 7, runUrl: 'https://ci.example/70', message: '3 tests failed' },
  ...{ branch: 'main', commit: 'abc', finishedAt: '2026-12-01T09:30:00Z', id: 'e-1', repoId: '7' },
};
const hostedEvent = { ...event, repo: 'acme/api', repoHost: 'git.example' };
const cdevent = WEBHOOK_SAMPLES.cdevents.payload;
const envelope = { specversion: '1.0', id: '1', source: '/ci', type: cdevent.context.type, repo: 'acme/api' };
const batch = [
  { ...envelope, data: cdevent },
  { ...envelope, data_base64: btoa(JSON.stringify(cdevent)) },
];
const archived = { action: 'archived', repository: WEBHOOK_SAMPLES.github.payload.repository };

/** Returns the errors that the tickets service would find in the report after it has been serialized. */
function findEventErrors(report) {
  if ('ignored' in report) return report.ignored.length > 0 ? [] : ['no reason'];
  const [type, data] = 'run' in report ? [RUN_FINISHED, report.run] : [REPO_RETIRED, report.retired];
  const sent = { specversion: '1.0', id: '1', source: '/', time: metadata.acceptedAt, subject: data.repo, type, data };
  return runEventSchema.safeParse(JSON.parse(JSON.stringify(sent))).error?.issues ?? [];
}

async function readOrCatch(read, bytes) {
  try {
    return await read(bytes);
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

async function expectSound(read, sample, damaged) {
  expect((await read(sample)).map((report) => (report.run ?? report.retired).repo)).toContain('acme/api');
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(
      damaged.map((bytes) => bytes.toString('latin1')),
      async (text) => {
        const outcome = await readOrCatch(read, Buffer.from(text, 'latin1'));
        const summary = summarySchema.parse(summarizeDelivery(metadata, outcome));
        seen.add(summary.outcome);
        if (outcome instanceof ApiError) expect(outcome.message).toMatch(/^(?!.*Invalid input).{10,5000}$/s);
        else expect(outcome.flatMap(findEventErrors)).toEqual([]);
      },
    ),
    propertyTestOptions(1_000),
  );
  expect([...seen]).toEqual(expect.arrayContaining(['accepted', 'refused']));
}

describe('damaged input gets a clear error, or produces events that tickets can read', () => {
  it.each([
    ...Object.entries(WEBHOOK_SAMPLES).map(([name, { headers, payload }]) => [name, webhook(name, headers), payload]),
    ["GitHub's repository event", webhook('github', { 'x-github-event': 'repository' }), archived],
    ['a batch of CDEvents', webhook('cdevents', {}), batch],
    ['a plain event', plain, event],
    ['an array of plain events', plain, [event, hostedEvent]],
    ['a plain record', topic({}), hostedEvent],
    ['a record of CDEvents', topic({}), batch],
    ['a record in binary mode', topic({ ce_type: envelope.type }), cdevent],
  ])('%s', (_, read, sample) => expectSound(read, toBytes(sample), mutatedJson(sample)));

  const lines = `${JSON.stringify(event)}\n${JSON.stringify(hostedEvent)}\n`;
  const form = new URLSearchParams({ payload: JSON.stringify(WEBHOOK_SAMPLES.github.payload) }).toString();
  it.each([
    ['NDJSON', plain, Buffer.from(lines)],
    ['NDJSON in UTF-16', plain, Buffer.from(`\ufeff${lines}`, 'utf16le')],
    ["GitHub's form", webhook('github', WEBHOOK_SAMPLES.github.headers), Buffer.from(form)],
  ])('%s', (_, read, sample) => expectSound(read, sample, mutatedBytes(sample)));
});

describe("an archived repository's delivery", () => {
  const read = (fields) =>
    webhook('github', { 'x-github-event': 'repository' })(
      toBytes({ ...archived, repository: { ...archived.repository, ...fields } }),
    );

  it('is refused if its id is too long to keep', () =>
    expect(read({ id: '7'.repeat(600) })).rejects.toThrow('repoId.id must be at most 510 characters'));

  it('is attributed to github.com if its URL has no host', async () => {
    expect(await read({ html_url: 'file:///acme/api' })).toMatchObject([
      { retired: { repoId: { host: 'github.com', id: '7' } } },
    ]);
  });
});
