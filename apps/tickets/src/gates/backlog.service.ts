import { waitUntilCaughtUp, type Bus } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import { BUS } from '@crowsnest/platform';
import { timeoutSignal } from '@crowsnest/utils';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';

@Injectable()
export class BacklogService implements OnModuleDestroy {
  private readonly stopping = new AbortController();

  constructor(@Inject(BUS) private readonly bus: Bus) {}

  /** Waits until every report that has been accepted is applied. Returns how many events are left when time is up. */
  async wait(seconds: number): Promise<number> {
    const signal = timeoutSignal(1000 * seconds, this.stopping.signal);
    // What producers have sent through Kafka reaches the topic of runs only once ingest has read it.
    const unread = await waitUntilCaughtUp(this.bus, 'ingest', TOPICS.workflowEvents, signal);
    return unread + (await waitUntilCaughtUp(this.bus, 'tickets', TOPICS.workflowRuns, signal));
  }

  /** The consumers stop at a shutdown, so there is nothing left to wait for. */
  onModuleDestroy(): void {
    this.stopping.abort();
  }
}
