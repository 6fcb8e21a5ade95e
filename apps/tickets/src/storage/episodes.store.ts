import { LIMITS, type Episode } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, type Write } from '@crowsnest/dynamo';
import { expiryAfter, storedEpisodeSchema, TicketEntities, ticketKeys } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';

/** A ticket's earlier episodes. The latest one is stored in the ticket itself. */
@Injectable()
export class EpisodesStore {
  private readonly episodes: DocumentStore<Episode>;

  constructor(dynamo: Dynamo, clock: Clock, { log }: TicketEntities) {
    this.episodes = new DocumentStore(dynamo, log, storedEpisodeSchema, { now: clock.now });
  }

  put(id: string, episode: Episode, now: string): Write {
    return this.episodes.put(ticketKeys.episode(id, episode.number), episode, {
      expiresAt: expiryAfter(now, LIMITS.historyDays),
    });
  }

  async listBefore(id: string, beforeNumber: number, limit: number): Promise<Episode[]> {
    const from = ticketKeys.episode(id, 0);
    const to = ticketKeys.episode(id, beforeNumber - 1);
    return (await this.episodes.list(from.PK, { from: from.SK, to: to.SK, isDescending: true }, limit)).map(
      ({ value }) => value,
    );
  }
}
