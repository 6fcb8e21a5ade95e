import { CursorCodec, type Page, type TestQuery, type TrackedTest } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { memoize } from 'es-toolkit';
import * as z from 'zod';
import { presentTest } from '../domain/present-test';
import { SuitesStore } from '../storage/suites.store';

/** A request that has read this many jobs returns a shorter page. */
const MAX_JOBS_PER_PAGE = 100;

const positionSchema = z.string().min(1).max(1_000);
/** The position of a job, and the index of the next test in it. */
const jobCursors = new CursorCodec('tests', z.tuple([positionSchema, z.int().min(0)]));
const flakyCursors = new CursorCodec('flaky-tests', positionSchema);

@Injectable()
export class TestsService {
  constructor(
    private readonly clock: Clock,
    private readonly suites: SuitesStore,
  ) {}

  list(query: TestQuery): Promise<Page<TrackedTest>> {
    return query.flaky && query.repo === undefined ? this.listFlakiest(query) : this.listByJob(query);
  }

  async hasFailingTests(repo: string): Promise<boolean> {
    for await (const { value } of this.suites.scanJobs(repo)) if (value.hasFailingTests) return true;
    return false;
  }

  private async listByJob({ repo, flaky, limit, cursor }: TestQuery): Promise<Page<TrackedTest>> {
    const [from, firstIndex = 0] = jobCursors.decode(cursor) ?? [];
    const now = this.clock.now().toISOString();
    const items: TrackedTest[] = [];
    let jobsRead = 0;
    for await (const { key, value } of this.suites.scanJobs(repo, from)) {
      if (jobsRead++ === MAX_JOBS_PER_PAGE) return { items, nextCursor: jobCursors.encode([key.SK, 0]) };
      const suite = (await this.suites.find(value.jobKey))?.value;
      if (!suite) continue;
      for (const [index, stored] of suite.tests.entries()) {
        const test = presentTest(suite, stored, now);
        if ((key.SK === from && index < firstIndex) || test.isFlaky !== (flaky ?? test.isFlaky)) continue;
        if (items.length === limit) return { items, nextCursor: jobCursors.encode([key.SK, index]) };
        items.push(test);
      }
    }
    return { items, nextCursor: null };
  }

  private async listFlakiest({ limit, cursor }: TestQuery): Promise<Page<TrackedTest>> {
    const listed = await this.suites.listFlaky(limit + 1, flakyCursors.decode(cursor));
    const { items, nextCursor } = flakyCursors.page(listed, limit, ({ key }) => key.SK);
    const now = this.clock.now().toISOString();
    const findSuite = memoize((jobKey: string) => this.suites.find(jobKey));
    const tests = await Promise.all(
      items.map(async ({ value: { jobKey, name } }) => {
        const suite = (await findSuite(jobKey))?.value;
        const test = suite?.tests.find((known) => known.name === name);
        return suite && test ? [presentTest(suite, test, now)] : [];
      }),
    );
    // The index holds each count as it was at the job's last report, and older flakes may have expired since.
    return { items: tests.flat().sort((a, b) => b.flakeCount - a.flakeCount), nextCursor };
  }
}
