/** The made-up fleet, and its runs. */
import { hash } from 'node:crypto';
import type { Priority } from '@crowsnest/contracts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import { FAILURES, FLAKY_FAILURE, OUTAGE_FAILURE, type DemoFailure } from './logs';
import { createSeededRandom } from './seeded-random';

export const OWNER = 'demo-harbor';

export const TEAMS = {
  payments: ['billing-api', 'billing-worker', 'checkout', 'ledger', 'tax-rules', 'invoices'],
  platform: ['gateway', 'auth', 'deploy-tools', 'terraform', 'base-images', 'feature-flags', 'backups'],
  web: ['storefront', 'admin-console', 'design-system', 'docs-site', 'emails'],
  data: ['warehouse', 'search-indexer', 'recommender', 'event-schemas'],
  mobile: ['ios-app', 'android-app'],
};

const SOURCES: Readonly<Record<string, string>> = { data: 'gitlab-ci', mobile: 'buildkite' };

/** For how many hours each of these has been red. */
const RED_HOURS: Readonly<Record<string, number>> = {
  'checkout CI': 0.2,
  'checkout Deploy': 0.4,
  'gateway Deploy': 2.5,
  'ios-app CI': 7,
  'search-indexer Nightly': 31,
  'design-system CI': 4,
  'terraform Nightly': 150,
  'billing-worker CI': 52,
  'docs-site Deploy': 75,
};

/** The failure that suits each of these, by its index in `FAILURES`. */
const FIXED_CHOICES: Readonly<Record<string, number>> = {
  'checkout CI': 0,
  'ios-app CI': 1,
  'gateway Deploy': 1,
  'search-indexer Nightly': 0,
  'design-system CI': 3,
  'terraform Nightly': 1,
  'billing-worker CI': 2,
  'docs-site Deploy': 2,
};

/** A shared action has broken these. The first failed this many minutes ago, and the last few have passed since. */
const OUTAGE = {
  workflows: [
    'ledger',
    'auth',
    'storefront',
    'invoices',
    'admin-console',
    'feature-flags',
    'tax-rules',
    'emails',
    'deploy-tools',
    'backups',
    'base-images',
  ].map((repo) => `${repo} CI`),
  minutesAgo: 48,
  recoveredCount: 2,
};

export const PRIORITIES_BY_REPO: Readonly<Record<string, Priority>> = {
  checkout: 'critical',
  'billing-worker': 'high',
  'design-system': 'low',
};

const FLAKY = ['storefront CI', 'ios-app CI', 'billing-api CI', 'recommender Nightly'];
const DAYS = 30;

export interface DemoRun {
  readonly event: {
    readonly repo: string;
    readonly status: 'failure' | 'success';
    readonly finishedAt: string;
    readonly [field: string]: string | number | undefined;
  };
  /** What is wrong in this run, or what it has fixed. */
  readonly failure?: DemoFailure;
}

class Workflow {
  isRed = false;
  private number = 100;
  private failure?: DemoFailure;

  constructor(
    readonly team: string,
    readonly repo: string,
    readonly name: keyof typeof FAILURES,
  ) {}

  get key(): string {
    return `${this.repo} ${this.name}`;
  }

  run(isRed: boolean, time: number, runAttempt = 1, reason?: DemoFailure): DemoRun {
    if (runAttempt === 1) this.number++;
    const commit = hash('sha1', `${this.key} ${this.number}`);
    const runId = parseInt(commit.slice(0, 7), 16);
    const choices = FAILURES[this.name];
    if (isRed && !this.isRed) this.failure = reason ?? choices[(FIXED_CHOICES[this.key] ?? runId) % choices.length];
    const failure = isRed || this.isRed ? this.failure : undefined;
    this.isRed = isRed;
    const event = {
      repo: `${OWNER}/${this.repo}`,
      repoHost: 'git.example',
      status: isRed ? ('failure' as const) : ('success' as const),
      source: SOURCES[this.team] ?? 'github-actions',
      workflowName: this.name,
      runId,
      runNumber: this.number,
      runAttempt,
      commit,
      branch: 'main',
      message: isRed ? `${this.name} failed on main` : undefined,
      runUrl: `https://git.example/${OWNER}/${this.repo}/actions/runs/${runId}`,
      finishedAt: new Date(time).toISOString(),
    };
    return { event, failure };
  }
}

export class Fleet {
  private readonly random = createSeededRandom(7);
  private readonly workflows = Object.entries(TEAMS).flatMap(([team, repos]) =>
    repos.flatMap((repo) => (['CI', 'Deploy', 'Nightly'] as const).map((name) => new Workflow(team, repo, name))),
  );

  /** Oldest first. */
  pastRuns(now: number): DemoRun[] {
    return this.workflows
      .flatMap((workflow) => this.generateHistory(workflow, now))
      .sort((a, b) => a.event.finishedAt.localeCompare(b.event.finishedAt));
  }

  /** The workflows in `RED_HOURS` and in the outage stay as they are. A few of the others break and get fixed. */
  nextRun(now: number): DemoRun | undefined {
    const others = this.workflows.filter(({ key }) => !(key in RED_HOURS) && !OUTAGE.workflows.includes(key));
    const red = others.filter(({ isRed }) => isRed);
    const isFix = red.length > 3 * this.random();
    const from = isFix ? red : others;
    return from[Math.floor(this.random() * from.length)]?.run(!isFix && this.random() < 0.6, now);
  }

  private generateHistory(workflow: Workflow, now: number): DemoRun[] {
    const redHours = RED_HOURS[workflow.key];
    const end = now - (redHours ?? 0) * HOUR_MS;
    const gapMs = workflow.name === 'CI' ? 14 * HOUR_MS : 2 * DAY_MS;
    const runs: DemoRun[] = [];
    for (
      let time = now - DAYS * DAY_MS + this.random() * gapMs;
      time < end - 9 * HOUR_MS;
      time += 9 * HOUR_MS + this.random() * gapMs
    ) {
      const isFlake = FLAKY.includes(workflow.key) && this.random() < 0.2;
      const fails = isFlake || this.random() < 0.07;
      runs.push(workflow.run(fails, time, 1, isFlake ? FLAKY_FAILURE : undefined));
      if (fails)
        runs.push(
          workflow.run(false, time + (isFlake ? 12 : 15 + 400 * this.random() ** 3) * MINUTE_MS, isFlake ? 2 : 1),
        );
    }
    const place = OUTAGE.workflows.indexOf(workflow.key);
    if (place >= 0) {
      runs.push(workflow.run(true, now - (OUTAGE.minutesAgo - 3 * place) * MINUTE_MS, 1, OUTAGE_FAILURE));
      if (place >= OUTAGE.workflows.length - OUTAGE.recoveredCount)
        runs.push(workflow.run(false, now - 4 * MINUTE_MS, 2));
      return runs;
    }
    // Today has its share of green runs, however early it is.
    if (!redHours) runs.push(workflow.run(false, now - this.random() * Math.min(HOUR_MS, now % DAY_MS)));
    for (let time = end; redHours && time < now; time += Math.max(10 * MINUTE_MS, (redHours * HOUR_MS) / 4))
      runs.push(workflow.run(true, time));
    return runs;
  }
}
