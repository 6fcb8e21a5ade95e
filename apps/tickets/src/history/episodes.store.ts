import { LIMITS, type Episode } from '@crowsnest/contracts';
import { DocumentStore, type Write } from '@crowsnest/dynamo';
import { expiryAfter, TicketEntities, ticketKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

/** A ticket's episodes before its latest. */
@Injectable()
export class EpisodesStore {
  private readonly episodes: DocumentStore<Episode>;

  constructor({ dynamo, now }: ServiceContext, { log }: TicketEntities) {
    this.episodes = new DocumentStore(dynamo, log, z.any(), now);
  }

  put(id: string, episode: Episode, now: string): Write {
    return this.episodes.put(ticketKeys.episode(id, episode.number), episode, {
      expiresAt: expiryAfter(now, LIMITS.historyDays),
    });
  }

  async newestFirst(id: string, beforeNumber: number, wanted: number): Promise<Episode[]> {
    const [from, to] = [ticketKeys.episode(id, 0), ticketKeys.episode(id, beforeNumber - 1)];
    return (await this.episodes.list(from.PK, { from: from.SK, to: to.SK, isDescending: true }, wanted)).map(
      ({ value }) => value,
    );
  }
}
