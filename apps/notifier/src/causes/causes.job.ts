import type { CauseMessages, CopiedCause } from '@crowsnest/entities';
import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { DispatchJob } from '../dispatch/dispatch.job';
import { decideCauseMessages, NO_MESSAGES } from '../domain/cause-rules';
import { CausesStore } from '../storage/causes.store';
import { ChannelsStore } from '../storage/channels.store';

const INTERVAL_MS = 10_000;
/** A cause's message waits until the cause has not changed for this long, so that it names all of a sudden outage. */
const QUIET_PERIOD_MS = 3_000;
const MAX_WAIT_MS = 15_000;

/** Queues the messages about causes. Replicas may race here, because each is recorded in the transaction that queues it. */
@Injectable()
export class CausesJob extends BackgroundJob {
  /** By id, the causes that have changed since their messages were last decided. Times are in epoch milliseconds. */
  private readonly changing = new Map<string, { sequence: number; firstAt: number; lastAt: number }>();
  private timer?: NodeJS.Timeout;

  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    private readonly causes: CausesStore,
    private readonly channels: ChannelsStore,
    private readonly dispatchJob: DispatchJob,
  ) {
    super(logger, INTERVAL_MS, 'Cannot send messages about causes yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const copies = await this.causes.list();
    const stored = await this.causes.getMessages(copies.map(({ cause }) => cause.id));
    let nextAt = Infinity;
    for (const [index, copy] of copies.entries()) {
      if (signal.aborted) return;
      const { value: before = NO_MESSAGES, version = 0 } = stored[index] ?? {};
      const dueAt = this.getDueTime(copy, before);
      if (dueAt <= this.clock.now().getTime()) await this.decide(copy, before, version);
      else nextAt = Math.min(nextAt, dueAt);
    }
    clearTimeout(this.timer);
    const waitMs = nextAt - this.clock.now().getTime();
    if (waitMs < INTERVAL_MS) this.timer = setTimeout(() => this.wake(), waitMs).unref();
  }

  private getDueTime({ sequence, cause: { id } }: CopiedCause, { seen, nextAt }: CauseMessages): number {
    if (sequence <= seen) {
      this.changing.delete(id);
      // A copy that is behind what has been decided is being rebuilt from replayed events.
      return nextAt && sequence === seen ? Date.parse(nextAt) : Infinity;
    }
    const now = this.clock.now().getTime();
    const known = this.changing.get(id);
    const firstAt = known?.firstAt ?? now;
    const lastAt = known?.sequence === sequence ? known.lastAt : now;
    this.changing.set(id, { sequence, firstAt, lastAt });
    return Math.min(lastAt + QUIET_PERIOD_MS, firstAt + MAX_WAIT_MS);
  }

  private async decide(copy: CopiedCause, before: CauseMessages, version: number): Promise<void> {
    const { id } = copy.cause;
    const channels = await this.channels.list();
    const repos = channels.length > 0 ? await this.causes.listRepos(id) : [];
    const decision = decideCauseMessages(before, copy, repos, channels, this.clock.now().toISOString());
    await this.causes.saveDecision(id, version, decision);
    this.changing.delete(id);
    if (decision.notifications.length > 0) this.dispatchJob.wake();
  }
}
