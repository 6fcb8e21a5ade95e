import { DocumentStore, type Write } from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

/** A time at which to look at a repository again. */
export interface Timer {
  readonly id: string;
  readonly dueAt: string;
}

const TIMERS_PER_READ = 100;

@Injectable()
export class TimersStore {
  private readonly timers: DocumentStore<Timer>;

  constructor({ dynamo }: ServiceContext, { log }: TicketEntities) {
    this.timers = new DocumentStore(dynamo, log, z.any());
  }

  put(timer: Timer): Write {
    return this.timers.put(ticketKeys.timer(timer.id, timer.dueAt), timer);
  }

  async *due(now: string): AsyncGenerator<Timer> {
    for (const shard of ticketKeys.timerShards) {
      for await (const { value } of this.timers.query(shard, { to: now, pageSize: TIMERS_PER_READ })) yield value;
    }
  }

  async remove({ id, dueAt }: Timer): Promise<void> {
    await this.timers.commit(this.timers.delete(ticketKeys.timer(id, dueAt)));
  }
}
