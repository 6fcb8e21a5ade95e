import type { Bus } from '@crowsnest/bus';
import { TOPICS, type Radar } from '@crowsnest/contracts';
import {
  buildJunitReport,
  FakeReceiver,
  seededRandom,
  type Api,
  type ApiResponse,
  type Cleanup,
} from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { RequestLog } from './request-log';

export const LOGS_OWNER = 'chaos-logs';
/** Every log ends in this, so all of their repositories make up one cause. */
export const LOG_ERROR = ': Could not resolve host: mirror.chaos.example';
export const REPOS = Array.from({ length: 10 }, (_, number) => `chaos/repo-${number}`);
export const HOSTED = '/api/v3/repos/writer';
/** This hosted repository is on a radar. */
export const NOTES = 'notes';
/** Each stream of races has its own repository, because one repository's writes wait for each other. */
export const RACE_REPOS = ['race-1', 'race-2', 'race-3'];

const SENDERS = 8;
/** A comment starts at most this long before or after the edit that it races. */
const MAX_RACE_GAP_MS = 150;
const MAX_SENT = 200_000;

export interface LoadOptions {
  readonly seed: number;
  /** Set if the bus can be reached by external producers. */
  readonly bus?: Bus;
  /** The longest pause between two requests of one sender. */
  readonly maxPauseMs?: number;
}

/** Sends events, issues, edits and comments until it is stopped. Some are bad, and some come twice. */
export class LoadGenerator {
  readonly requestLog = new RequestLog();
  private readonly stopping = new AbortController();
  private readonly issueNumbers: number[] = [];
  private senders: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly admin: Api,
    private readonly writer: Api,
    /** Receives a message for every failure. */
    readonly receiver: FakeReceiver,
    private readonly random: () => number,
    private readonly bus?: Bus,
  ) {}

  static async start(
    admin: Api,
    { seed, bus, maxPauseMs = 250 }: LoadOptions,
    cleanup: Cleanup,
  ): Promise<LoadGenerator> {
    const writer = await admin.createUser('writer');
    const receiver = await FakeReceiver.start(cleanup);
    await admin.post('/api/v1/channels', { kind: 'webhook', url: receiver.url, events: ['failure'] });
    for (const name of [NOTES, ...RACE_REPOS]) await writer.post('/api/v3/user/repos', { name });
    const radar = (await writer.post<Radar>('/api/v1/radars', { name: 'Mine' })).body;
    // Momentum learns of the repository from an event, a moment later.
    for (
      let tries = 0;
      (await writer.post(`/api/v1/radars/${radar.id}/repos`, { repo: 'writer/notes' })).status !== 201;
      tries++
    ) {
      if (tries > 300) throw new Error('The repository cannot be put on a radar');
      await sleep(200);
    }
    const load = new LoadGenerator(admin, writer, receiver, seededRandom(seed), bus);
    load.senders = Promise.all(Array.from({ length: SENDERS }, () => load.keepSending(maxPauseMs)));
    cleanup.add(() => load.stopping.abort());
    return load;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.senders;
  }

  /** Adds many races between edits and comments to the usual load, until the signal is aborted. */
  async raceEdits(signal: AbortSignal): Promise<void> {
    const keepRacing = async (repo: string): Promise<void> => {
      while (!signal.aborted) await this.raceEditWithComments(repo);
    };
    await Promise.all(RACE_REPOS.map(keepRacing));
  }

  private async keepSending(maxPauseMs: number): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted && this.requestLog.outcomes.size < MAX_SENT) {
      const roll = this.random();
      if (roll < 0.1) await this.sendLog();
      else if (roll < 0.6) await this.sendEvent();
      else if (roll < 0.75) await this.sendIssue(NOTES);
      else if (roll < 0.8) await this.raceEditWithComments(NOTES);
      else await this.sendComment(NOTES, (this.random() < 0.9 && this.oneOf(this.issueNumbers.slice(0, 5))) || 999_999);
      await sleep(maxPauseMs * this.random(), signal);
    }
  }

  private async sendEvent(): Promise<void> {
    const { admin, writer, requestLog, bus } = this;
    const message = requestLog.newName('event');
    const roll = this.random();
    const event = { repo: this.oneOf(REPOS), status: 'failure', message };
    const twice = async (send: () => Promise<ApiResponse>): Promise<(number | undefined)[]> => [
      await getStatus(send()),
      await getStatus(send()),
    ];
    // Without an id, only the record's position on the bus distinguishes a redelivery from a new report.
    if (roll < 0.4) requestLog.record(message, [await getStatus(admin.report(event))]);
    else if (roll < 0.6) requestLog.record(message, await twice(() => writer.report({ ...event, runId: message })));
    else if (roll < 0.7)
      requestLog.record(message, await twice(() => admin.report(event, { 'idempotency-key': message })));
    else if (roll < 0.8 || !bus)
      requestLog.record(message, [await getStatus(admin.report([event, { status: 'failure' }]))]);
    else await this.publish(bus, message, JSON.stringify({ ...event, id: message }));
    if (bus && roll > 0.99) await this.publish(bus, requestLog.newName('junk'));
  }

  /** A failure in a repository of its own, with a log and a test report. Either may come first, and each is sent twice. */
  private async sendLog(): Promise<void> {
    const name = this.requestLog.newName('log');
    const repo = `${LOGS_OWNER}/${name.replace(' ', '-')}`;
    const steps = [
      () => this.writer.report({ repo, status: 'failure', runId: 1 }),
      () => this.writer.post(`/api/v1/logs?repo=${repo}&runId=1`, name + LOG_ERROR),
      () => this.writer.post(`/api/v1/test-reports?repo=${repo}&runId=1`, buildJunitReport({ totals: 'flaky' })),
    ];
    let isAccepted = true;
    for (const send of this.random() < 0.5 ? steps : steps.toReversed()) {
      const statuses = [await getStatus(send()), await getStatus(send())];
      isAccepted &&= statuses.includes(202);
    }
    this.requestLog.record(name, [isAccepted ? 202 : undefined]);
  }

  private async publish(bus: Bus, name: string, text = name): Promise<void> {
    const published = bus.publish(TOPICS.workflowEvents, [{ key: name, value: Buffer.from(text) }]);
    this.requestLog.record(name, [
      await published.then(
        () => 202,
        () => undefined,
      ),
    ]);
  }

  /** The name is also the issue's body, because an edit replaces the title. Returns the number of a new issue. */
  private async sendIssue(repo: string): Promise<number | undefined> {
    const title = this.requestLog.newName('issue');
    const assignees = this.random() < 0.1 ? ['nobody-here'] : [];
    const response = await this.writer
      .post<{ number: number }>(`${HOSTED}/${repo}/issues`, { title, body: title, assignees })
      .catch(() => undefined);
    this.requestLog.record(title, [response?.status]);
    if (response?.status !== 201) return undefined;
    if (repo === NOTES) this.issueNumbers.push(response.body.number);
    return response.body.number;
  }

  /**
   * A comment rewrites its issue to count itself, and must not bring back the old title. Concurrent requests use separate
   * connections, which the balancers spread over the replicas. Each issue is edited once, so a lost edit stays lost.
   */
  private async raceEditWithComments(repo: string): Promise<void> {
    const number = await this.sendIssue(repo);
    if (number === undefined) return;
    const title = this.requestLog.newName('edit');
    const edit = async (): Promise<void> =>
      this.requestLog.record(title, [
        await getStatus(this.writer.send('PATCH', `${HOSTED}/${repo}/issues/${number}`, { title })),
      ]);
    const comment = (): Promise<void> => this.sendComment(repo, number);
    await Promise.all(
      [edit, comment, comment, comment].map((send) => sleep(MAX_RACE_GAP_MS * this.random()).then(send)),
    );
  }

  private async sendComment(repo: string, number: number): Promise<void> {
    const body = this.requestLog.newName('comment');
    this.requestLog.record(body, [
      await getStatus(this.writer.post(`${HOSTED}/${repo}/issues/${number}/comments`, { body })),
    ]);
  }

  private oneOf<T>(items: readonly T[]): T | undefined {
    return items[Math.floor(this.random() * items.length)];
  }
}

function getStatus(response: Promise<ApiResponse>): Promise<number | undefined> {
  return response.then(
    ({ status }) => status,
    () => undefined,
  );
}
