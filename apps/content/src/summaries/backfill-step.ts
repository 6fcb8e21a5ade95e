import {
  commentRanges,
  Counter,
  Participant,
  RepoId,
  Repository,
  SummaryBlock,
  THREADS_PER_BLOCK,
  type ThreadSummary,
} from '@crowsnest/entities';
import { range } from 'es-toolkit/math';
import pMap from 'p-map';
import type { Comment } from '../model/comments.store';
import { getCommentCount, getNumber, getThreadType, type Thread } from '../model/thread';
import { findThread } from '../model/threads.store';
import { getIdBlock, type ContentTable } from '../store/content-table';
import type { UnitOfWork } from '../store/unit-of-work';
import { saveSummaryBlocks, toSummariesJson } from './summaries.store';
import { countComment, getBackfillStart, getBlockNumber, getParticipants, summarize } from './thread-summary';

const BLOCKS_PER_STEP = 8;
const PARTICIPANTS_PER_STEP = 80;

/** Builds one transaction's worth of the summaries that format 1 did not store. Returns false if none are missing. */
export async function backfillStep(unit: UnitOfWork, table: ContentTable, scope: string): Promise<boolean> {
  const repo = await unit.get(Repository, { scope });
  const first = repo && !repo.deleted_at ? getBackfillStart(repo) : undefined;
  if (!repo || first === undefined) return false;
  const blockCount = getBlockNumber((await unit.get(Counter, repo))?.current_number ?? 0) + 1;
  const end = Math.min(blockCount, first + BLOCKS_PER_STEP);

  const blocks = new Map<number, string>();
  const logins = new Set<string>();
  const idBlocks = new Set([getIdBlock(repo.last_id)]);
  for (const block of range(first, end)) {
    // The block is read so that it is replaced only if it is unchanged.
    const [summaries] = await Promise.all([buildBlock(table, repo, block), unit.get(SummaryBlock, { scope, block })]);
    blocks.set(block, toSummariesJson(summaries));
    for (const { id } of summaries) idBlocks.add(getIdBlock(id));
    for (const summary of summaries) for (const login of getParticipants(summary, repo)) logins.add(login);
  }

  // Format 1 recorded only a repository's first block of ids, and node ids need them all.
  for (const id of idBlocks) if (id !== repo.id) unit.put(RepoId, { id, scope });

  const found = await Promise.all([...logins].map((login) => unit.get(Participant, { scope, login })));
  const missing = [...logins].filter((_, index) => !found[index]);
  for (const login of missing.slice(0, PARTICIPANTS_PER_STEP)) unit.put(Participant, { scope, login });
  if (missing.length > PARTICIPANTS_PER_STEP) await saveSummaryBlocks(unit, repo, new Map(), first);
  else await saveSummaryBlocks(unit, repo, blocks, end < blockCount ? end : undefined);
  return true;
}

/** Reads what is stored, not what the transaction has staged, because `updateSummaries` adds that afterwards. */
async function buildBlock(table: ContentTable, repo: Repository, block: number): Promise<ThreadSummary[]> {
  const reader = table.reader();
  const numbers = range(block * THREADS_PER_BLOCK, (block + 1) * THREADS_PER_BLOCK);
  const found = await Promise.all(numbers.map((number) => findThread(reader, repo, number)));
  const threads = found.flatMap((thread) => (thread && !thread.deleted_at ? thread : []));
  return pMap(threads, (thread) => summarizeWithComments(table, thread), { concurrency: 8 });
}

async function summarizeWithComments(table: ContentTable, thread: Thread): Promise<ThreadSummary> {
  let summary = await summarize(thread);
  if (getCommentCount(thread) === 0) return summary;
  const comments = commentRanges.ofThread(thread.scope, getThreadType(thread), getNumber(thread));
  for await (const entries of table.entries(comments, { isDescending: false, wanted: 100 })) {
    for (const { item } of entries) summary = await countComment(summary, item as Comment, 1);
  }
  return summary;
}
