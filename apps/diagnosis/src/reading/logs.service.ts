import { getFailureId, type Explanation, type Verdict } from '@crowsnest/contracts';
import type { RunRef } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { toJobRef } from '../domain/job-key';
import { BaselinesStore } from '../storage/baselines.store';
import { LogRulesStore } from '../storage/log-rules.store';
import { InputReader } from './input-reader';

/** Explains a job's log, with the admins' rules and with what the job's earlier logs had. */
@Injectable()
export class LogsService {
  constructor(
    private readonly reader: InputReader,
    private readonly rules: LogRulesStore,
    private readonly baselines: BaselinesStore,
  ) {}

  async explain(
    run: RunRef,
    jobName: string | undefined,
    status: Verdict,
    log: AsyncIterable<Uint8Array>,
  ): Promise<Explanation> {
    const failureId = getFailureId(run);
    const job = toJobRef(run, jobName);
    const [rules, known] = await Promise.all([this.rules.list(), this.baselines.get(job)]);
    const earlier = known.filter((other) => other.failureId !== failureId);
    const baseline = earlier.flatMap(({ fingerprints }) => fingerprints);

    const result = await this.reader.read({ kind: 'log', options: { rules, baseline } }, log);
    const fingerprints = status === 'success' ? result.fingerprints : result.backgroundFingerprints;
    if (fingerprints.length > 0) await this.baselines.put(job, [...earlier, { failureId, fingerprints }]);
    return result.explanation;
  }
}
