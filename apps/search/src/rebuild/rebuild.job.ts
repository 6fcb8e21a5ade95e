import { eventMessage, type Bus, type BusMessage } from '@crowsnest/bus';
import { cloudEvent, SEARCH_SOURCES, SNAPSHOT_REQUESTED, TOPICS } from '@crowsnest/contracts';
import { BackgroundJob, BUS, LOGGER } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { Database, type Sql } from '../database/database';
import { removeEntries } from '../indexing/update-documents';
import { listEntryKeys } from '../storage/entries.store';
import { claimDueRequests, listSources, recordCleaning, startRebuilds, type Source } from '../storage/sources.store';

const INTERVAL_MS = 30_000;
/** A request is repeated until it is answered, so a service that is deployed later gets one too. */
const REPEAT_AFTER_SECONDS = 60;
/** What was created just before a rebuild may be missing from a source's lists, whose indexes lag. */
const LIST_LAG_MS = 10_000;
const KEYS_PER_TRANSACTION = 500;

/** Starts the first rebuild, requests each source's next page, and in the end removes what the source did not send. */
@Injectable()
export class RebuildJob extends BackgroundJob {
  constructor(
    @Inject(LOGGER) logger: Logger,
    @Inject(BUS) private readonly bus: Bus,
    private readonly database: Database,
  ) {
    super(logger, INTERVAL_MS, 'Cannot build the search index yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const sources = await this.database.read(listSources);
    if (sources.filter(({ status }) => status === 'done').length === SEARCH_SOURCES.length) return;
    const due = await this.database.write(async (sql) => {
      if (sources.length < SEARCH_SOURCES.length) await startRebuilds(sql, randomUUID(), false);
      return claimDueRequests(sql, REPEAT_AFTER_SECONDS);
    });
    if (due.length > 0) await this.bus.publish(TOPICS.snapshotRequests, due.map(toRequestMessage));
    for (let hasMore = true; hasMore && !signal.aborted;) hasMore = await this.database.write(removeSomeStaleEntries);
  }
}

function toRequestMessage({ name: source, rebuildId, cursor }: Source): BusMessage {
  const time = new Date().toISOString();
  const data = { source, rebuildId, cursor };
  return eventMessage(cloudEvent('search', randomUUID(), { type: SNAPSHOT_REQUESTED, time, subject: source, data }));
}

/** Returns false if there was nothing to do. */
async function removeSomeStaleEntries(sql: Sql): Promise<boolean> {
  const source = (await listSources(sql)).find(({ status }) => status === 'cleaning');
  if (!source) return false;
  const checked = await listEntryKeys(sql, {
    prefix: `${source.name}/`,
    after: source.cursor ?? undefined,
    limit: KEYS_PER_TRANSACTION,
    staleBefore: new Date(source.startedAt.getTime() - LIST_LAG_MS),
  });
  await removeEntries(
    sql,
    checked.filter(({ isStale }) => isStale).map(({ key }) => key),
  );
  await recordCleaning(sql, source.name, checked[KEYS_PER_TRANSACTION - 1]?.key);
  return true;
}
