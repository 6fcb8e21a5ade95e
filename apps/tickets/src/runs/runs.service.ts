import { randomUUID } from 'node:crypto';
import type { Run } from '@crowsnest/contracts';
import { fitsOneTransaction, Outbox, type Change } from '@crowsnest/dynamo';
import { groupBy, LOST_RACE, retryLostRaces } from '@crowsnest/flow';
import { Injectable } from '@nestjs/common';
import { Draft, type Snapshot } from '../repos/draft';
import { idAlias, nameAlias, type Repo } from '../repos/repo';
import { ReposStore } from '../repos/repos.store';
import { TicketWriter } from '../tickets/ticket-writer';
import { TicketsStore } from '../tickets/tickets.store';
import { applyRuns, type Circumstances } from './apply-runs';
import { pagesToRead } from './run-memory';
import { RunPagesStore } from './run-pages.store';

/** Runs that give the same name, id and token patterns, and so go to one repository. */
interface Queue {
  readonly aliases: readonly string[];
  readonly runs: Run[];
}

interface Step {
  readonly queue: Queue;
  readonly change: Change;
  readonly runsApplied: number;
}

const MOST_RUNS_PER_STEP = 250;
/** Bounds what one round holds in memory, and how long it keeps requests waiting. */
const MOST_QUEUES_PER_ROUND = 100;

@Injectable()
export class RunsService {
  constructor(
    private readonly repos: ReposStore,
    private readonly tickets: TicketsStore,
    private readonly runPages: RunPagesStore,
    private readonly writer: TicketWriter,
    private readonly outbox: Outbox,
  ) {}

  /** Each repository is read and written once for all its runs. Safe to repeat, and to run on many replicas. */
  async apply(runs: readonly Run[], now = new Date()): Promise<void> {
    const groups = groupBy(runs, (run) => JSON.stringify([aliasesOf(run), run.allowedRepos]));
    let queues = [...groups.values()].map((group): Queue => ({ aliases: aliasesOf(group[0]), runs: group }));
    while (queues.length > 0) {
      const round = withoutOverlap(queues, ({ aliases }) => aliases).slice(0, MOST_QUEUES_PER_ROUND);
      await retryLostRaces(() => this.advance(round, now));
      queues = queues.filter((queue) => queue.runs.length > 0);
    }
  }

  /** Takes one step for each queue, and drops the runs that it committed. */
  private async advance(queues: readonly Queue[], now: Date): Promise<typeof LOST_RACE | undefined> {
    const snapshot = await this.read(queues);
    const holders = (queue: Queue): Repo[] =>
      queue.aliases.flatMap((alias) => new Draft(snapshot).holderOf(alias) ?? []);
    const ready = withoutOverlap(queues, (queue) => holders(queue).map(({ id }) => id));

    const ranges = ready.flatMap((queue) =>
      holders(queue).flatMap(({ id, memory }) =>
        queue.runs.slice(0, MOST_RUNS_PER_STEP).flatMap((run) => pagesToRead(id, memory, run, now.getTime())),
      ),
    );
    const sealedMarks = await this.runPages.read(ranges, now);
    const steps = ready.map((queue) =>
      this.plan(queue, { snapshot, sealedMarks, freshId: randomUUID(), now: now.getTime() }),
    );

    const needed = steps.map(({ change }) => change).filter(({ writes }) => writes.length > 0);
    const committed = await this.outbox.commitEach(needed);
    const taken = steps.filter(({ change }) => change.writes.length === 0 || committed.has(change));
    for (const { queue, runsApplied } of taken) queue.runs.splice(0, runsApplied);
    return taken.length > 0 ? undefined : LOST_RACE;
  }

  private async read(queues: readonly Queue[]): Promise<Snapshot> {
    const aliases = await this.repos.getAliases(queues.flatMap((queue) => queue.aliases));
    const repos = await this.repos.getWithHeirs(aliases.map(({ holder }) => holder));
    // These reads are no snapshot, but each write holds only if what it replaces is still at the version read.
    const tickets = await this.tickets.getMany(repos.filter((repo) => repo.latestFailure).map(({ id }) => id));
    return {
      aliases: new Map(aliases.map((alias) => [alias.alias, alias])),
      repos: new Map(repos.map((repo) => [repo.id, repo])),
      tickets: new Map(tickets.map((ticket) => [ticket.id, ticket])),
    };
  }

  private plan(queue: Queue, circumstances: Circumstances, most = MOST_RUNS_PER_STEP): Step {
    const runs = queue.runs.slice(0, most) as [Run, ...Run[]];
    const { draft, areRunsApplied } = applyRuns(runs, circumstances);
    const change = this.writer.prepare(draft.ticketChanges, [
      ...[...draft.aliases.values()].map((alias) => this.repos.putAlias(alias)),
      ...[...draft.repos.values()].map((repo) => this.repos.put(repo)),
      ...draft.runPages.map((page) => this.runPages.put(page)),
    ]);
    if (runs.length > 1 && !fitsOneTransaction(change))
      return this.plan(queue, circumstances, Math.ceil(runs.length / 2));
    return { queue, change, runsApplied: areRunsApplied ? runs.length : 0 };
  }
}

function aliasesOf(run: Run): string[] {
  return [nameAlias(run.repo), idAlias(run)].filter((alias) => alias !== undefined);
}

/** A queue that shares anything with an earlier one waits for a later round. */
function withoutOverlap(queues: readonly Queue[], touches: (queue: Queue) => readonly string[]): Queue[] {
  const taken = new Set<string>();
  return queues.filter((queue) => {
    const keys = touches(queue);
    const isFree = !keys.some((key) => taken.has(key));
    for (const key of keys) taken.add(key);
    return isFree;
  });
}
