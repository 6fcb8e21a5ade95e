import type { SnapshotStep } from '@crowsnest/bus';
import { CONTENT_LIMITS, type SnapshotItem } from '@crowsnest/contracts';
import {
  COMMENT_LISTS,
  CommentId,
  commentRanges,
  IdBlocks,
  Repository,
  threadRanges,
  type ItemKey,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import * as z from 'zod';
import { findCommentByPointer, findThreadOfComment, type Comment } from '../model/comments.store';
import { toCommentEventData, toThreadEventData } from '../model/event-data';
import { getRepoLabels } from '../model/labels';
import { getRepoMilestones } from '../model/milestones.store';
import { toRepoEventData } from '../model/repo-edit';
import { findRepoById } from '../model/repo-names';
import type { Thread } from '../model/thread';
import { ContentTable, IDS_PER_BLOCK } from '../store/content-table';
import type { Reader } from '../store/reader';

/** A block of ids, the index of one of its repository's ranges, and a position in that range. */
const cursorSchema = z.tuple([z.int(), z.int(), z.string().optional()]);

const ITEMS_PER_READ = 50;
/** After a change, its transaction may be only half visible for a moment. */
const SETTLING_MS = 10_000;
/** More events than one transaction emits. */
const UNSETTLED_EVENTS = 1_000;

/** Reads all that the search index keeps. No index lists every repository, but each one's id starts a block of ids. */
@Injectable()
export class SnapshotReader {
  constructor(private readonly table: ContentTable) {}

  async *read(cursor: string | undefined): AsyncGenerator<SnapshotStep> {
    const [firstBlock, firstRange, after] = cursor ? cursorSchema.parse(JSON.parse(cursor)) : [1, 0];
    const lastBlock = (await this.table.reader().get(IdBlocks, {}))?.taken ?? 0;
    for (let block = firstBlock; block <= lastBlock; block++) {
      const repo = await findRepoById(this.table.reader(), CONTENT_LIMITS.idFloor + block * IDS_PER_BLOCK);
      if (repo && !repo.deleted_at)
        yield* block === firstBlock ? this.readRepo(block, repo, firstRange, after) : this.readRepo(block, repo, 0);
      yield { items: [], cursor: JSON.stringify([block + 1, 0]) };
    }
  }

  private async *readRepo(
    block: number,
    repo: Repository,
    firstRange: number,
    after?: string,
  ): AsyncGenerator<SnapshotStep> {
    const { scope } = repo;
    const origin = { repoId: repo.id, version: getVisibleVersion(repo) };
    // Comments come before their threads, so that the index builds each thread's document only once.
    const ranges = [
      undefined,
      ...COMMENT_LISTS.map((list) => commentRanges.byId(scope, list)),
      threadRanges.all(scope, 'ISSUE'),
      threadRanges.all(scope, 'PR'),
    ];
    for (const [index, range] of ranges.entries()) {
      if (index < firstRange) continue;
      if (!range) {
        const items = await readNames(this.table.reader(), repo);
        yield { items: items.map((item) => ({ ...origin, ...item })), cursor: JSON.stringify([block, index + 1]) };
        continue;
      }
      const slice = {
        isDescending: false,
        isKeysOnly: true,
        wanted: ITEMS_PER_READ,
        after: index === firstRange ? after : undefined,
      };
      for await (const entries of this.table.entries(range, slice)) {
        for (const batch of chunk(entries, ITEMS_PER_READ)) {
          const reader = this.table.reader();
          yield* await Promise.all(
            batch.map(async ({ key, position }) => {
              const item = await readItem(reader, key);
              return { items: item ? [{ ...origin, ...item }] : [], cursor: JSON.stringify([block, index, position]) };
            }),
          );
        }
      }
    }
  }
}

/** Returns the number of an event whose changes are certain to be visible. */
function getVisibleVersion({ events, changed_at }: Repository): number {
  return Date.now() - Date.parse(changed_at) > SETTLING_MS ? events : Math.max(0, events - UNSETTLED_EVENTS);
}

async function readNames(reader: Reader, repo: Repository): Promise<Partial<SnapshotItem>[]> {
  const [labels, milestones] = await Promise.all([getRepoLabels(reader, repo), getRepoMilestones(reader, repo)]);
  return [
    { repository: toRepoEventData(repo) },
    ...labels.map(({ id, name }) => ({ label: { id, name } })),
    ...milestones.map(({ id, milestone_number: number, title, state }) => ({
      milestone: { id, number, title, state },
    })),
  ];
}

async function readItem(reader: Reader, key: ItemKey): Promise<Partial<SnapshotItem> | undefined> {
  const item = await reader.at<Thread | CommentId>(key);
  if (!item) return undefined;
  if (!('comment_id' in item)) return item.deleted_at ? undefined : { thread: await toThreadEventData(reader, item) };
  const comment: Comment | undefined = await findCommentByPointer(reader, item);
  return comment && (await findThreadOfComment(reader, comment)) && { comment: toCommentEventData(comment) };
}
