import { replayMessage, type Bus } from '@crowsnest/bus';
import { ApiError, deadLetterSchema, TOPICS, type DeadLetter, type Page, type PageQuery } from '@crowsnest/contracts';
import { BUS, Metrics } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { DeadLettersStore } from './dead-letters.store';

@Injectable()
export class DeadLettersService {
  constructor(
    @Inject(BUS) private readonly bus: Bus,
    metrics: Metrics,
    private readonly store: DeadLettersStore,
  ) {
    metrics.gauge('crowsnest_dead_letters', 'Dead letters that are kept', () => store.count());
  }

  list(query: PageQuery): Promise<Page<DeadLetter>> {
    return this.store.list(query, new Date());
  }

  async get(id: string): Promise<DeadLetter> {
    const letter = deadLetterSchema.shape.id.safeParse(id).success ? await this.store.get(id, new Date()) : undefined;
    if (!letter) throw new ApiError('not-found', 'There is no dead letter with this id.');
    return letter;
  }

  /** A record that fails again comes back as a new dead letter. */
  async replay(id: string): Promise<void> {
    const letter = await this.get(id);
    const topic = Object.values(TOPICS).find((known) => known === letter.topic);
    if (!topic) throw new ApiError('not-replayable', `This release does not know the topic ${letter.topic}.`);
    if (letter.truncated)
      throw new ApiError('not-replayable', 'The record was truncated, so only its producer can send it again.');

    await this.bus.publish(topic, [replayMessage(letter)]);
    await this.store.remove(id);
  }

  async drop(id: string): Promise<void> {
    await this.get(id);
    await this.store.remove(id);
  }
}
