import type { EventResult } from '@crowsnest/bus';
import { DIAGNOSIS_AVAILABLE, DIAGNOSIS_UPDATED, type DiagnosisEvent } from '@crowsnest/contracts';
import type { CopiedDiagnosis } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { DispatchJob } from '../dispatch/dispatch.job';
import { DiagnosesStore } from '../storage/diagnoses.store';

/** Keeps each diagnosis for its failure's messages, and releases those that wait for it. It causes no message itself. */
@Injectable()
export class DiagnosesService {
  constructor(
    private readonly store: DiagnosesStore,
    private readonly dispatchJob: DispatchJob,
  ) {}

  async handle(events: readonly DiagnosisEvent[]): Promise<EventResult[]> {
    const availability = events.findLast((event) => event.type === DIAGNOSIS_AVAILABLE);
    if (availability) await this.store.putLogSources(availability.data);

    const updates = events.filter((event) => event.type === DIAGNOSIS_UPDATED);
    const stored = await this.store.getMany(updates.map(({ subject }) => subject));
    const changed = new Map<string, CopiedDiagnosis>();
    const results = updates.map(({ subject, subjectsequence: sequence, data: { diagnosis } }): EventResult => {
      if (sequence <= ((changed.get(subject) ?? stored.get(subject))?.sequence ?? 0)) return 'duplicate';
      changed.set(subject, { sequence, diagnosis });
      return 'applied';
    });
    await this.store.putMany([...changed.values()]);
    if (changed.size > 0) this.dispatchJob.wake();
    return results;
  }
}
