import {
  MirrorItem,
  mirrorRanges,
  parseStored,
  storedMirrorSchema,
  SyncStateItem,
  syncStateSchema,
  type ItemOf,
  type KeyRange,
  type MirrorSyncState,
  type StoredMirror,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { ContentTable } from '../store/content-table';
import { Reader } from '../store/reader';
import { UnitOfWork } from '../store/unit-of-work';
import { WriteQueues, type Command } from '../store/write-queues';
import { isSameItem } from './copy/copy-edit';

/** The sync state of one of a mirror's repositories. */
export interface RepoSyncRecord {
  readonly mirrorId: string;
  readonly upstreamId: number;
  readonly scope: string;
  readonly state: MirrorSyncState;
}

/** No login or scope has this name. */
const MIRRORS_QUEUE = '#mirrors';

@Injectable()
export class MirrorsStore {
  constructor(
    private readonly table: ContentTable,
    private readonly queues: WriteQueues,
  ) {}

  /** In the order of their targets. */
  async list(): Promise<StoredMirror[]> {
    const items = await this.readAll<ItemOf<typeof MirrorItem>>(mirrorRanges.mirrors);
    return items.map(({ json }) => parseStored(storedMirrorSchema, json));
  }

  async listRepos(mirrorId: string): Promise<RepoSyncRecord[]> {
    const items = await this.readAll<ItemOf<typeof SyncStateItem>>(mirrorRanges.syncStates(mirrorId));
    return items.map(({ upstream_id, scope, json }) => {
      return { mirrorId, upstreamId: upstream_id, scope, state: parseStored(syncStateSchema, json) };
    });
  }

  /** Yields the scopes of a mirror's repositories in growing pages, for a caller that may stop at the first. */
  async *listScopes(mirrorId: string): AsyncGenerator<string[]> {
    for await (const entries of this.table.entries(mirrorRanges.syncStates(mirrorId), {
      isDescending: false,
      wanted: 1,
    }))
      yield entries.map(({ item }) => (item as ItemOf<typeof SyncStateItem>).scope);
  }

  /** Runs a command that reads or changes mirrors. */
  run<T>(command: Command<T>): Promise<T> {
    return this.queues.run(MIRRORS_QUEUE, command);
  }

  /** Returns the changed mirror, or undefined if it no longer exists. */
  update(
    mirror: Pick<StoredMirror, 'id' | 'target'>,
    change: (current: StoredMirror) => Partial<StoredMirror>,
  ): Promise<StoredMirror | undefined> {
    return this.run(async (unit) => {
      const before = await findMirror(unit, mirror);
      const after = before && { ...before, ...change(before) };
      if (after && !isSameItem(before, after)) putMirror(unit, after);
      return after;
    });
  }

  private async readAll<Item>(range: KeyRange): Promise<Item[]> {
    return (await this.table.allEntries(range)).map(({ item }) => item as Item);
  }
}

/** A later mirror of the same target has another id, and is not returned. */
export async function findMirror(
  reader: Reader,
  { id, target }: Pick<StoredMirror, 'id' | 'target'>,
): Promise<StoredMirror | undefined> {
  const item = await reader.get(MirrorItem, { target });
  const mirror = item && parseStored(storedMirrorSchema, item.json);
  return mirror?.id === id ? mirror : undefined;
}

export function putMirror(unit: UnitOfWork, mirror: StoredMirror): void {
  unit.put(MirrorItem, { target: mirror.target, json: JSON.stringify(mirror) });
}

export function toSyncStateItem({ mirrorId, upstreamId, scope, state }: RepoSyncRecord): ItemOf<typeof SyncStateItem> {
  return { mirror_id: mirrorId, upstream_id: upstreamId, scope, json: JSON.stringify(state) };
}
