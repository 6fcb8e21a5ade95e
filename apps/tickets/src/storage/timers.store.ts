import { DocumentStore, Dynamo, type Write } from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys, timerSchema, type Timer } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';

const TIMERS_PER_READ = 100;

@Injectable()
export class TimersStore {
  private readonly timers: DocumentStore<Timer>;

  constructor(dynamo: Dynamo, { log }: TicketEntities) {
    this.timers = new DocumentStore(dynamo, log, timerSchema);
  }

  put(timer: Timer): Write {
    return this.timers.put(ticketKeys.timer(timer.id, timer.dueAt), timer);
  }

  async *scanDue(now: string): AsyncGenerator<Timer> {
    for (const shard of ticketKeys.timerShards) {
      for await (const { value } of this.timers.query(shard, { to: now, pageSize: TIMERS_PER_READ })) yield value;
    }
  }

  async delete({ id, dueAt }: Timer): Promise<void> {
    await this.timers.commit(this.timers.delete(ticketKeys.timer(id, dueAt)));
  }
}
