import { MINUTE_MS } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import { RepoEditor } from '../repos/repo-editor';
import { takeTime } from './take-time';
import { TimersStore, type Timer } from './timers.store';

const EVERY_MS = 3_000;
const CONCURRENT_EDITS = 8;
/** After a stop, a sleep or a backlog, the run that seems to be missing may be on its way. */
const CATCH_UP_MS = 2 * MINUTE_MS;

/** Fires the timers that are due. Replicas may race here, since firing one twice changes nothing. */
@Injectable()
export class Timers extends BackgroundJob {
  private lastRanAt = -Infinity;
  /** What fell due before this, while runs were not being consumed, waits for them. */
  private blindUntil = -Infinity;

  constructor(
    private readonly context: ServiceContext,
    private readonly store: TimersStore,
    private readonly editor: RepoEditor,
  ) {
    super(context.logger, EVERY_MS, 'Cannot fire timers yet');
  }

  noteConsuming(acceptedAt: string): void {
    const now = this.context.now().getTime();
    if (now - Date.parse(acceptedAt) > MINUTE_MS) this.blindUntil = now;
  }

  async run(signal: AbortSignal): Promise<void> {
    const now = this.context.now();
    if (now.getTime() - this.lastRanAt > CATCH_UP_MS) this.blindUntil = now.getTime();
    const isCatchingUp = now.getTime() - this.blindUntil < CATCH_UP_MS;
    const fire = async (timer: Timer): Promise<void> => {
      if (signal.aborted || (isCatchingUp && Date.parse(timer.dueAt) <= this.blindUntil)) return;
      await this.editor.edit(timer.id, takeTime);
      await this.store.remove(timer);
    };
    await pMap(this.store.due(now.toISOString()), fire, { concurrency: CONCURRENT_EDITS, stopOnError: false });
    this.lastRanAt = this.context.now().getTime();
  }
}
