import { Clock, LOGGER } from '@crowsnest/platform';
import { atMostEntries, errorMessage, MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { TokensStore } from '../storage/tokens.store';

const INTERVAL_MS = 10 * MINUTE_MS;

/** Stores when each token was last used, with at most one write per token and replica in 10 minutes. */
@Injectable()
export class TokenUseRecorder {
  private readonly savedAt = new LRUCache<string, number>(atMostEntries(100_000));

  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly clock: Clock,
    private readonly store: TokensStore,
  ) {}

  /** A write that fails does not fail the request. */
  async record(tokenId: string): Promise<void> {
    const now = this.clock.now();
    if (now.getTime() - (this.savedAt.get(tokenId) ?? 0) < INTERVAL_MS) return;
    this.savedAt.set(tokenId, now.getTime());
    try {
      await this.store.saveUse(tokenId, now.toISOString());
    } catch (error) {
      this.logger.warn({ cause: errorMessage(error) }, "Cannot store a token's last use");
    }
  }
}
