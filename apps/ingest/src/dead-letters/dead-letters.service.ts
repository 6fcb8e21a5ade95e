import { replayMessage } from '@crowsnest/bus';
import { deadLetterSchema, ApiError, TOPICS, type DeadLetter } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { DeadLettersStore } from './dead-letters.store';

@Injectable()
export class DeadLettersService {
  constructor(
    private readonly context: ServiceContext,
    private readonly store: DeadLettersStore,
  ) {
    context.metrics.gauge('crowsnest_dead_letters', 'Dead letters that are kept', () => store.count());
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
      throw new ApiError('not-replayable', 'The record was cut to fit, so only its producer can send it again.');

    await this.context.bus.publish(topic, [replayMessage(letter)]);
    await this.store.remove(id);
  }

  async drop(id: string): Promise<void> {
    await this.get(id);
    await this.store.remove(id);
  }
}
