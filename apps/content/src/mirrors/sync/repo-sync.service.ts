import { Repository, SyncStateItem, type MirrorSyncState } from '@crowsnest/entities';
import { Clock, LOGGER, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { errorMessage } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { ContentTable } from '../../store/content-table';
import { WriteQueues } from '../../store/write-queues';
import { isCopy, type Copy } from '../copy/copy-edit';
import { CopyWriter, MirrorEndedError } from '../copy/copy-writer';
import { UpstreamService } from '../github/upstream.service';
import { toSyncStateItem, type RepoSyncRecord } from '../mirrors.store';
import { RepoSync, type SyncRequests } from './repo-sync';
import { afterError, getDueTime } from './schedule';

/** Syncs a repository for one turn, and stores how far it got. */
@Injectable()
export class RepoSyncService {
  private readonly intervalMs: number;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly clock: Clock,
    private readonly table: ContentTable,
    private readonly queues: WriteQueues,
    private readonly upstream: UpstreamService,
  ) {
    this.intervalMs = settings.ingest.watchIntervalMs;
  }

  /** Returns when the repository is due again. */
  async sync(record: RepoSyncRecord, requests: SyncRequests, canContinue: () => Promise<boolean>): Promise<number> {
    const { scope, state } = record;
    const isRequested = requests.isPollRequested || requests.syncRequests !== state.syncRequests;
    if (!isRequested && getDueTime(state) > this.clock.now().getTime()) return getDueTime(state);
    const repo = await this.table.reader().get(Repository, { scope });
    if (!isCopy(repo)) return Infinity;

    const writer = new CopyWriter(this.queues, scope);
    try {
      const syncedAt = await this.takeTurn(repo, state, writer, (sync) => sync.run(requests, canContinue));
      await writer.edit((edit) => {
        edit.unit.put(SyncStateItem, toSyncStateItem(record));
        edit.change(syncedAt ? { mirror: { ...edit.repo.mirror, synced_at: syncedAt } } : {});
      });
      return getDueTime(state);
    } catch (error) {
      if (error instanceof MirrorEndedError) return Infinity;
      throw error;
    }
  }

  /** Notes an error in the state. Returns the time up to which the copy is complete, if the turn has moved it. */
  private async takeTurn(
    { scope, mirror }: Copy,
    state: MirrorSyncState,
    writer: CopyWriter,
    run: (sync: RepoSync) => Promise<void>,
  ): Promise<string | undefined> {
    const { table, logger, upstream, intervalMs } = this;
    const { upstream_id: upstreamId, upstream_name: upstreamName, synced_at } = mirror;
    const { now } = this.clock;
    let sync: RepoSync | undefined;
    try {
      const github = await upstream.forRepo(upstreamName);
      const context = {
        scope,
        upstreamId,
        upstreamName,
        state,
        github,
        webUrl: upstream.webUrl,
        table,
        writer,
        logger,
        now,
      };
      sync = new RepoSync(context, intervalMs, synced_at !== undefined);
      await run(sync);
      Object.assign(state, { failures: 0, error: undefined });
    } catch (error) {
      // A call that was aborted by the shutdown is simply made again after the next start.
      if (error instanceof MirrorEndedError || upstream.isClosed) return undefined;
      if (errorMessage(error) !== state.error)
        logger.warn({ repo: upstreamName, cause: errorMessage(error) }, 'Cannot sync a mirror now');
      Object.assign(state, afterError(state, error, now().getTime(), intervalMs));
    }
    return sync?.syncedAt;
  }
}
