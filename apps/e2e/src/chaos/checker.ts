import type { Backlog } from '@crowsnest/bus';
import {
  TOPICS,
  type Cause,
  type DeadLetter,
  type HistoryEntry,
  type IssueMetric,
  type Stats,
  type TicketPage,
  type TrackedRepository,
  type TrackedTest,
  type WebhookMessage,
} from '@crowsnest/contracts';
import { eventually, scrape, sumMetric, type Api, type ApiResponse } from '@crowsnest/testing';
import { errorMessage, groupBy, sleep } from '@crowsnest/utils';
import { sumBy } from 'es-toolkit/math';
import { HOSTED, LOG_ERROR, LOGS_OWNER, NOTES, RACE_REPOS, REPOS, type LoadGenerator } from './load-generator';

interface Thread {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly comments: number;
  /** Only a comment has this. */
  readonly issue_url?: string;
}

interface HostedRepo {
  readonly name: string;
  readonly issues: readonly Thread[];
  readonly comments: readonly Thread[];
}

/** Longer than a dead notifier's lease plus a first retry. */
const CATCH_UP_MS = 120_000;

/**
 * Stops the load, and returns every violation of exactly-once processing. Data that is only missing is given time to
 * arrive.
 */
export async function check(load: LoadGenerator): Promise<string[]> {
  await load.stop();
  for (const repo of REPOS) await load.admin.waitUntilApplied(repo);
  for (const giveUpAt = performance.now() + CATCH_UP_MS; ; await sleep(1_000)) {
    const violations = await findViolations(load).catch((error: unknown) => [
      `missing: a response. ${errorMessage(error)}`,
    ]);
    const isFinal = violations.length === 0 || violations.some((fault) => !fault.startsWith('missing'));
    if (isFinal || performance.now() > giveUpAt) return violations;
  }
}

async function findViolations(load: LoadGenerator): Promise<string[]> {
  const deadLetters = await load.admin.all<DeadLetter>('/api/v1/dead-letters');
  // Kafka's producer may have written one twice.
  const junk = [...new Set(deadLetters.map(({ value }) => value ?? ''))];
  return [
    ...(await findEventViolations(load)),
    ...(await findContentViolations(load)),
    ...(await findLogViolations(load)),
    ...(await findCountViolations(load)),
    ...load.requestLog.findViolations('junk', junk),
  ];
}

/** Each log must be on its ticket, and each report must have counted once. */
async function findLogViolations({ admin, requestLog }: LoadGenerator): Promise<string[]> {
  const tickets = await admin.tickets(`owner=${LOGS_OWNER}`);
  const tests = await admin.all<TrackedTest>('/api/v1/tests');
  const toName = (repo: string): string => repo.replace(/.*\/log-/, 'log ');
  return [
    ...requestLog.findViolations(
      'log',
      tickets.flatMap(({ diagnosis }) => diagnosis?.headline.replace(LOG_ERROR, '') ?? []),
    ),
    ...requestLog.findViolations(
      'log',
      tests.flatMap(({ repo, results }) => results.map(() => toName(repo))),
    ),
  ];
}

/** The one cause must have each repository that sent a log, and the counters must agree with the tickets. */
async function findCountViolations({ admin }: LoadGenerator): Promise<string[]> {
  const tickets = await admin.tickets();
  const diagnosed = tickets.filter(({ diagnosis }) => diagnosis);
  const expected = diagnosed.length >= 3 ? diagnosed.length : 0;
  const causes = await admin.all<Cause>('/api/v1/causes');
  const getTotal = async (query: string): Promise<number> =>
    (await admin.get<TicketPage>(`/api/v1/tickets?${query}`)).body.total ?? NaN;
  return [
    ...compareCounts('causes', causes.length, Math.min(1, expected)),
    ...compareCounts('repositories of the cause', causes[0]?.repoCount ?? 0, expected),
    ...compareCounts('tickets counted in the cause', causes[0] ? await getTotal(`cause=${causes[0].id}`) : 0, expected),
    ...compareCounts('tickets in the total', await getTotal(''), tickets.length),
  ];
}

async function findEventViolations({ admin, requestLog, receiver }: LoadGenerator): Promise<string[]> {
  const tickets = await admin.tickets('owner=chaos');
  const histories = await Promise.all(
    tickets.map(({ id }) => admin.all<HistoryEntry>(`/api/v1/tickets/${id}/history`)),
  );
  const counted = histories.map((history) => history.flatMap(({ run }) => run?.message ?? []));
  const all = counted.flat();
  const messages = groupBy(receiver.messages, ({ json }) => (json as WebhookMessage).data.change?.run?.message);
  const { failures } = (await admin.get<Stats>('/api/v1/stats')).body;
  const withLogs = await admin.tickets(`owner=${LOGS_OWNER}`);
  const discussions = await getAllPages(admin, '/api/v3/repos/crowsnest/incidents/issues?state=all');
  return [
    ...requestLog.findViolations('event', all),
    ...compareCounts('tickets', tickets.length, new Set(tickets.map(({ repo }) => repo)).size),
    ...tickets.flatMap(({ repo, occurrenceCount }, index) =>
      compareCounts(`failures on the ticket of ${repo}`, occurrenceCount, counted[index]?.length ?? 0),
    ),
    ...compareCounts('failures in the statistics', failures, all.length + withLogs.length),
    ...compareCounts('discussions', discussions.length, tickets.length + withLogs.length),
    ...all.flatMap((name) =>
      compareCounts(
        `ids of messages about ${name}`,
        new Set(messages.get(name)?.map(({ headers }) => headers['webhook-id'])).size,
        1,
      ),
    ),
  ];
}

async function findContentViolations({ admin, requestLog }: LoadGenerator): Promise<string[]> {
  const repos = await Promise.all([NOTES, ...RACE_REPOS].map((name) => readHostedRepo(admin, name)));
  const issues = repos.flatMap((repo) => repo.issues);
  const [tracked] = await admin.all<TrackedRepository>(`/api/v1/repositories?repo=writer/${NOTES}`);
  const readings = await admin.all<IssueMetric>(`/api/v1/repositories/${tracked?.githubRepoId}/issues`);
  return [
    ...requestLog.findViolations(
      'issue',
      issues.map(({ body }) => body),
    ),
    ...requestLog.findViolations(
      'edit',
      issues.flatMap(({ title, body }) => (title === body ? [] : [title])),
    ),
    ...requestLog.findViolations(
      'comment',
      repos.flatMap(({ comments }) => comments.map(({ body }) => body)),
    ),
    ...repos.flatMap(findNumberingViolations),
    ...compareCounts('open issues on the radar', readings.at(-1)?.openCount ?? 0, repos[0]?.issues.length ?? 0),
  ];
}

async function readHostedRepo(admin: Api, name: string): Promise<HostedRepo> {
  const issues = await getAllPages(admin, `${HOSTED}/${name}/issues?state=all`);
  return { name, issues, comments: await getAllPages(admin, `${HOSTED}/${name}/issues/comments?`) };
}

/** Issue numbers must have no gaps, and each issue must count its own comments. */
function findNumberingViolations({ name, issues, comments }: HostedRepo): string[] {
  const numbers = issues.map(({ number }) => number).sort((a, b) => a - b);
  const commentsByIssue = groupBy(comments, ({ issue_url: url }) => Number(url?.split('/').at(-1)));
  return [
    ...numbers
      .filter((number, index) => number !== (numbers[index - 1] ?? 0) + 1)
      .map((number) => `missing: a gapless run of issue numbers up to ${name}#${number}`),
    ...issues.flatMap(({ number, comments: count }) =>
      compareCounts(`comments counted on ${name}#${number}`, count, commentsByIssue.get(number)?.length ?? 0),
    ),
  ];
}

/** Counters are reset when a process dies, so they are checked against a known mix that is sent after the faults. */
export async function checkOutcomes(admin: Api, scraped: readonly Api[], kafka?: Backlog): Promise<string[]> {
  const read = async (): Promise<number[]> => {
    const samples = (await Promise.all(scraped.map(scrape))).flat();
    const of = (outcome: string): number =>
      sumMetric(samples, 'crowsnest_events_total', { service: 'tickets', topic: 'workflow-runs', outcome }) ?? 0;
    return ['applied', 'duplicate', 'ignored', 'dead_lettered'].map(of);
  };
  await admin.send('PUT', '/api/v1/policy?repo=sums/*', { ignoreWorkflows: ['Stale'] });
  // Wait until every replica has reloaded the rules.
  await sleep(3_000);
  const countRecords = async (): Promise<number> =>
    sumBy((await kafka?.getBacklog('tickets', TOPICS.workflowRuns)) ?? [], ({ end }) => end);
  const before = await read();
  const recordsBefore = await countRecords();
  const runs = Array.from({ length: 30 }, (_, runId) => ({
    repo: `sums/repo-${runId % 6}`,
    status: 'success',
    runId,
    workflowName: runId < 25 ? 'CI' : 'Stale',
  }));
  await admin.report([...runs, ...runs.slice(0, 10)]);
  // If a partition's leader has moved, the whole send is repeated, and the other partitions get their records twice.
  const records = Math.max(40, (await countRecords()) - recordsBefore);
  const expected = [25, records - 30, 5, 0].join();
  const gains = await eventually(async () => {
    const gained = (await read()).map((total, index) => total - (before[index] ?? 0));
    if (gained.reduce((sum, gain) => sum + gain) < records)
      throw new Error(`Of ${records} events, only ${gained.join()} have an outcome`);
    return gained.join();
  });
  return gains === expected
    ? []
    : [`outcomes: applied, duplicate, ignored and dead-lettered are ${gains}, not ${expected}`];
}

function compareCounts(what: string, found: number, wanted: number): string[] {
  return found === wanted ? [] : [`${found < wanted ? 'missing' : 'doubled'}: ${found} ${what}, not ${wanted}`];
}

async function getAllPages(api: Api, path: string): Promise<Thread[]> {
  const items: Thread[] = [];
  for (let next: string | undefined = `${path}&per_page=100`; next;) {
    const { status, body, headers }: ApiResponse<Thread[]> = await api.get<Thread[]>(next);
    if (status !== 200) throw new Error(`${next} answered ${status}`);
    items.push(...body);
    next = /(\/api\/v3[^>]+)>; rel="next"/.exec(headers.get('link') ?? '')?.[1];
  }
  return items;
}
