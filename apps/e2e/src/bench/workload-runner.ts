import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@crowsnest/testing';
import type { Stock } from './data-set';
import type { Peers } from './peer-workloads';
import { alternate, printFigure, rounded, verdict, type Spread } from './statistics';
import type { Heat, Measure, Work } from './workload';

export interface Contest {
  readonly stock: Stock;
  /** Ten times as large. */
  readonly grownStock?: Stock;
  readonly peers?: Peers;
  readonly rounds: number;
  readonly seconds?: number;
  /** A folder for CPU profiles. */
  readonly profile?: string;
}

const WARM_UP_SECONDS = 2;
const MIN_SHARE_WHEN_GROWN = 0.7;

export async function runHeat({ works, seconds: usualSeconds }: Heat, contest: Contest): Promise<void> {
  const { stock, grownStock, peers, rounds, seconds = usualSeconds } = contest;
  const measure: Measure = (load) => load(WARM_UP_SECONDS).then(() => load(seconds));

  const trials = new Map<unknown, () => Promise<number>>();
  for (const work of works) {
    trials.set(work, () => runWork(work, stock, seconds, contest.profile));
    for (const { rival } of work.rivals ?? []) if (peers) trials.set(rival, () => rival.trial(peers, measure));
    if (work.grows && grownStock)
      trials.set(`grown ${work.name}`, () => runWork(work, grownStock, seconds, contest.profile));
  }
  const results = await alternate(trials, rounds);

  for (const work of works) {
    const own = results.get(work) as Spread;
    printFigure(work.name, own, '/s');
    for (const { rival, times } of work.rivals ?? []) {
      const theirs = results.get(rival);
      if (!theirs) continue;
      const ratio = own.median / theirs.median;
      const judged = times ? [verdict(`${times} times`, ratio >= times)] : [];
      printFigure(`  ${rival.name}`, theirs, '/s', `Crowsnest does ${rounded(ratio)} times that`, ...judged);
    }
    const grown = results.get(`grown ${work.name}`);
    if (!grown) continue;
    const share = grown.median / own.median;
    const judged = verdict(`${100 * MIN_SHARE_WHEN_GROWN}%`, share >= MIN_SHARE_WHEN_GROWN);
    printFigure('  with ten times the data', grown, '/s', `${Math.floor(100 * share)}% of the speed`, judged);
  }
}

function runWork({ name, trial }: Work, stock: Stock, seconds: number, profiles?: string): Promise<number> {
  const file = profiles && join(profiles, `${name.replace(/\W+/g, '-')}-${stock.tickets}.cpuprofile`);
  if (file) {
    mkdirSync(profiles, { recursive: true });
    rmSync(file, { force: true });
  }
  return stock.run(async (server) => {
    const measure: Measure = async (load) => {
      await load(WARM_UP_SECONDS);
      if (!file) return load(seconds);
      server.program.signal('SIGUSR2');
      const sent = await load(seconds);
      server.program.signal('SIGUSR2');
      await eventually(async () => {
        if (!existsSync(file)) throw new Error(`${file} was not written`);
        // Answered only once the file is whole.
        await server.api.get('/healthz');
      });
      return sent;
    };
    return trial(server, measure, stock);
  }, file);
}
