import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { Database } from '../database/database';
import { keys } from '../domain/keys';
import { findDiagnosesBefore } from '../storage/documents.store';
import { removeEntries } from './update-documents';

const DOCUMENTS_PER_TRANSACTION = 100;

/** Removes expired diagnoses from the index, because no event says that one has expired. */
@Injectable()
export class ExpiryJob extends BackgroundJob {
  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    private readonly database: Database,
  ) {
    super(logger, HOUR_MS, 'Cannot remove expired diagnoses from the search index yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const oldestKept = this.clock.now().getTime() - DIAGNOSIS_LIMITS.retentionDays * DAY_MS;
    for (let hasMore = true; hasMore && !signal.aborted;) {
      hasMore = await this.database.write(async (sql) => {
        const expired = await findDiagnosesBefore(sql, oldestKept, DOCUMENTS_PER_TRANSACTION);
        await removeEntries(sql, expired.map(keys.main));
        return expired.length > 0;
      });
    }
  }
}
