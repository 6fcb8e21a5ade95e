import type { MirrorSyncState, UpstreamList, UpstreamListState } from '@crowsnest/entities';
import type { GithubReader } from '@crowsnest/github';
import type { Logger } from 'pino';
import { ContentTable } from '../../store/content-table';
import { CopyWriter } from '../copy/copy-writer';

/** What one turn of syncing a repository works with. */
export interface SyncContext {
  readonly scope: string;
  readonly upstreamId: number;
  /** The repository's current full name on GitHub. */
  upstreamName: string;
  /** Each step changes it only once its items are stored. It is saved at the end of the turn. */
  readonly state: MirrorSyncState;
  readonly github: GithubReader;
  readonly webUrl: string;
  readonly table: ContentTable;
  readonly writer: CopyWriter;
  readonly logger: Logger;
  readonly now: () => Date;
}

export function getListState({ state }: SyncContext, list: UpstreamList): UpstreamListState {
  return (state.lists[list] ??= {});
}
