import type { EventResult } from '@crowsnest/bus';
import type { CauseUpdated } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { sortBy } from 'es-toolkit/array';
import { DispatchJob } from '../dispatch/dispatch.job';
import { CausesStore } from '../storage/causes.store';
import { CausesJob } from './causes.job';

/** Keeps a copy of each cause, from which `CausesJob` writes its messages. */
@Injectable()
export class CausesService {
  constructor(
    private readonly store: CausesStore,
    private readonly causesJob: CausesJob,
    private readonly dispatchJob: DispatchJob,
  ) {}

  async handle(events: readonly CauseUpdated[]): Promise<EventResult[]> {
    const results: EventResult[] = [];
    for (const [id, ofCause] of groupBy(events, ({ subject }) => subject)) {
      const seen = (await this.store.find(id))?.sequence ?? 0;
      const fresh = sortBy(
        ofCause.filter(({ subjectsequence }) => subjectsequence > seen),
        ['subjectsequence'],
      );
      results.push(...ofCause.map((event): EventResult => (fresh.includes(event) ? 'applied' : 'duplicate')));
      const last = fresh.at(-1);
      if (!last) continue;
      await this.store.save(
        { sequence: last.subjectsequence, cause: last.data.cause },
        fresh.flatMap(({ data }) => data.repos),
      );
      this.causesJob.wake();
      this.dispatchJob.wake();
    }
    return results;
  }
}
