import { Cleanup, Installation, waitUntilReady, type Server } from '@crowsnest/testing';
import { cpSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { Build } from './build';
import { buildFailure, buildReport, getRepoName, waitUntilIdle } from './failures';
import { crowsnestTracker, seedIssues } from './issue-workloads';
import { send } from './load';
import { getProfilerSettings } from './profile';

export interface RunningServer extends Server {
  readonly installation: Installation;
  /** From the command to the first 200 of `/readyz`. */
  readonly startSeconds: number;
}

export const FAILURES_PER_TICKET = 10;
const PER_REQUEST = 100;
/** Failures of one repository that come together share a write, which makes filling quicker. */
const IN_A_ROW = 5;
/** Well under the backlog at which ingest responds with 429. */
const FAILURES_PER_WAVE = 100_000;

/** A data folder that was filled through the API. Each run gets a copy of its own, so all start alike. */
export class DataSet {
  private filling?: Promise<string>;

  constructor(
    readonly tickets: number,
    private readonly cacheFolder: string,
    readonly build = Build.current,
  ) {}

  /** Returns names that are spread evenly over the data set. */
  sampleRepos(count: number): string[] {
    return Array.from({ length: count }, (_, index) => getRepoName(Math.floor((index * this.tickets) / count)));
  }

  /** With `profileFile`, the server is ready for `withProfile`. */
  async run<T>(work: (server: RunningServer) => Promise<T>, profileFile?: string): Promise<T> {
    const filled = await (this.filling ??= this.fill());
    return Cleanup.around(async (cleanup) => {
      const installation = this.build.install(cleanup);
      cpSync(filled, join(installation.home, '.crowsnest'), { recursive: true });
      const startedAt = performance.now();
      const server = await installation.up(getProfilerSettings(profileFile));
      await waitUntilReady(server.api);
      return work({ ...server, installation, startSeconds: (performance.now() - startedAt) / 1000 });
    });
  }

  private async fill(): Promise<string> {
    const { tickets } = this;
    const folder = join(this.cacheFolder, `${this.build.name}-${tickets}-tickets`);
    if (existsSync(folder)) return folder;
    console.error(`Filling a data folder with ${tickets.toLocaleString('en')} tickets. That takes minutes.`);
    await Cleanup.around(async (cleanup) => {
      const installation = this.build.install(cleanup);
      const { api, program } = await installation.up();
      let sent = 0;
      const next = (): object => buildFailure(getRepoName(Math.floor(sent++ / IN_A_ROW) % tickets));
      while (sent < FAILURES_PER_TICKET * tickets) {
        const amount = FAILURES_PER_WAVE / PER_REQUEST;
        await send(api, { connections: 2, amount, next: () => buildReport(Array.from({ length: PER_REQUEST }, next)) });
        await waitUntilIdle(api);
      }
      await seedIssues(crowsnestTracker(api));
      await waitUntilIdle(api);
      await program.stop('SIGTERM');
      mkdirSync(this.cacheFolder, { recursive: true });
      cpSync(join(installation.home, '.crowsnest'), `${folder}.partial`, { recursive: true });
      renameSync(`${folder}.partial`, folder);
    });
    return folder;
  }
}
