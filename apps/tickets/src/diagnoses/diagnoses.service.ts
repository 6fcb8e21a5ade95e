import { toFingerprint, type DiagnosisUpdated } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import { ReposService, type CommandFactory } from '../repos/repos.service';

const CONCURRENT_REPOS = 16;

/** Copies each diagnosis to its repository's ticket. */
@Injectable()
export class DiagnosesService {
  constructor(private readonly repos: ReposService) {}

  async handle(events: readonly DiagnosisUpdated[]): Promise<void> {
    const handleInOrder = async (repoEvents: readonly DiagnosisUpdated[]): Promise<void> => {
      for (const event of repoEvents) await this.apply(event);
    };
    await pMap(groupBy(events, ({ data }) => toFingerprint(data.repo)).values(), handleInOrder, {
      concurrency: CONCURRENT_REPOS,
    });
  }

  private async apply({ subjectsequence: sequence, time, data }: DiagnosisUpdated): Promise<void> {
    const { id, note } = data.diagnosis;
    const jobs = data.jobs.flatMap(({ job, headline, category, signature }) =>
      headline === null ? [] : { job, headline, category, signature: signature ?? undefined },
    );
    const update = { repo: data.repo, repoId: data.repoId, acceptedAt: time, via: 'diagnosis' };
    const createCommand: CommandFactory = (receivedAt) => ({
      type: 'recordDiagnosis',
      diagnosis: { id, sequence, receivedAt, repo: data.repo, jobs, note },
    });
    if (await this.repos.executeForEvent(update, createCommand)) return;
    // The log has arrived before the repository's first run.
    await this.repos.ensureExists(data.repo);
    await this.repos.executeForEvent(update, createCommand);
  }
}
