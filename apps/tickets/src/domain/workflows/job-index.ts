/** Answers questions about the jobs of one kept run. A run can have hundreds, and each is asked about many times. */
import { createSkipTest, UNKNOWN_JOB } from '@crowsnest/contracts';
import type { RunSummary } from '@crowsnest/entities';
import { getFailedJobs, getPassedHashes, hashJob } from './run-summary';

export type JobResult = 'failed' | 'passed' | 'skipped' | 'absent';

class JobIndex {
  private readonly failed: ReadonlySet<string>;
  private readonly passedHashes: ReadonlySet<string>;
  private readonly isSkipped: (job: string) => boolean;
  private readonly results = new Map<string, JobResult>();
  private readonly comparisons = new WeakMap<JobIndex, boolean>();
  private allHashes?: ReadonlySet<string>;

  constructor(private readonly run: RunSummary) {
    this.failed = new Set(getFailedJobs(run));
    this.passedHashes = new Set(getPassedHashes(run));
    this.isSkipped = createSkipTest(run.jobs?.skipped ?? []);
  }

  getResult(job: string): JobResult {
    if (this.failed.has(job)) return 'failed';
    let result = this.results.get(job);
    if (!result) {
      const hasPassed = this.passedHashes.size > 0 && this.passedHashes.has(hashJob(job));
      this.results.set(job, (result = hasPassed ? 'passed' : this.isSkipped(job) ? 'skipped' : 'absent'));
    }
    return result;
  }

  /** A pipeline may gain or lose jobs. If each of two has a job that the other lacks, they are different pipelines. */
  isOtherPipeline(other: JobIndex): boolean {
    let isOther = this.comparisons.get(other);
    if (isOther === undefined) {
      const a = this.getAllHashes();
      const b = other.getAllHashes();
      const hasOwnJob = [...a].some((job) => !b.has(job));
      const lacksJob = [...b].some((job) => !a.has(job));
      isOther = a.size === 0 || b.size === 0 ? a.size !== b.size : hasOwnJob && lacksJob;
      this.comparisons.set(other, isOther);
    }
    return isOther;
  }

  private getAllHashes(): ReadonlySet<string> {
    const getNames = (): string[] =>
      [...this.failed, ...(this.run.jobs?.skipped ?? [])].filter((job) => job !== UNKNOWN_JOB);
    return (this.allHashes ??= new Set([...getNames().map(hashJob), ...this.passedHashes]));
  }
}

const indexes = new WeakMap<RunSummary, JobIndex>();

export function getJobIndex(run: RunSummary): JobIndex {
  let index = indexes.get(run);
  if (!index) indexes.set(run, (index = new JobIndex(run)));
  return index;
}
