import { parseSummaries, Repository, SummaryBlock, summaryRanges, type ThreadSummary } from '@crowsnest/entities';
import { MINUTE_MS } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ContentTable } from '../store/content-table';
import { SummaryBackfillJob } from './summary-backfill.job';
import { countThreads, getBackfillStart } from './thread-summary';

const MAX_CACHED_THREADS = 250_000;
const CACHE_MS = 10 * MINUTE_MS;

interface CachedRepo {
  /** The blocks have every change up to this version of the repository. */
  version: number;
  /** By block number. A mirror's numbers have gaps, so the array may have holes. */
  readonly blocks: Promise<(CachedBlock | undefined)[]>;
}

interface CachedBlock {
  readonly version: number;
  readonly summaries: readonly ThreadSummary[];
}

/** Reads a repository's summaries. It caches them, and the repository's item says which blocks to read again. */
@Injectable()
export class ThreadSummariesService {
  private readonly cache = new LRUCache<string, CachedRepo>({
    maxSize: MAX_CACHED_THREADS,
    ttl: CACHE_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly table: ContentTable,
    private readonly backfill: SummaryBackfillJob,
  ) {}

  /** Returns them in the order of their numbers, with every change up to the version of `repo`. */
  async getAll(repo: Repository): Promise<ThreadSummary[]> {
    if (countThreads(repo) === 0) return [];
    if (getBackfillStart(repo) !== undefined) {
      await this.backfill.waitForRepo(repo.scope);
      const current = await this.table.reader().get(Repository, repo);
      return current && !current.deleted_at ? this.getAll(current) : [];
    }
    const cached = this.getCached(repo);
    const blocks = await cached.blocks;
    const reader = this.table.reader();
    const { scope } = repo;
    const changed = await Promise.all(
      findOutdated(repo, blocks).map((block) => reader.get(SummaryBlock, { scope, block })),
    );
    for (const stored of changed) if (stored) keepIfNewer(blocks, stored);
    // A block is still outdated if it was read while only half of its transaction was visible.
    if (findOutdated(repo, blocks).length === 0) cached.version = Math.max(cached.version, repo.version);
    const all: ThreadSummary[] = [];
    for (const block of blocks) if (block) all.push(...block.summaries);
    return all;
  }

  private getCached(repo: Repository): CachedRepo {
    const known = this.cache.get(repo.scope);
    const version = repo.summaries?.recent_since ?? 0;
    if (known && known.version >= version) return known;
    const fresh = { version, blocks: this.readAllBlocks(repo) };
    this.cache.set(repo.scope, fresh, { size: Math.min(countThreads(repo), MAX_CACHED_THREADS) });
    fresh.blocks.catch(() => this.cache.delete(repo.scope));
    return fresh;
  }

  private async readAllBlocks({ scope }: Repository): Promise<CachedBlock[]> {
    const blocks: CachedBlock[] = [];
    for await (const entries of this.table.entries(summaryRanges.blocks(scope), { isDescending: false, wanted: 200 })) {
      for (const { item } of entries) keepIfNewer(blocks, item as SummaryBlock);
    }
    return blocks;
  }
}

function findOutdated({ summaries }: Repository, blocks: readonly (CachedBlock | undefined)[]): number[] {
  return Object.entries(summaries?.recent_blocks ?? {})
    .filter(([block, version]) => (blocks[Number(block)]?.version ?? 0) < version)
    .map(([block]) => Number(block));
}

function keepIfNewer(blocks: (CachedBlock | undefined)[], stored: SummaryBlock): void {
  if ((blocks[stored.block]?.version ?? 0) < stored.repo_version)
    blocks[stored.block] = { version: stored.repo_version, summaries: parseSummaries(stored) };
}
