import { sleep } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';

/** How long the notifier works between two checks. It doubles for as long as the process has nothing else to do. */
const MIN_TURN_MS = 20;
const MAX_TURN_MS = 320;
/** Work that comes this long after a turn has ended is not part of a flood. */
const QUIET_MS = 300;
const PAUSE_FOR_EACH_MS_OF_WORK = 9;
const MAX_PAUSE_MS = 1_500;
const CHECK_MS = 20;
const BUSY_UTILIZATION = 0.3;

/**
 * Under `crowsnest up`, the notifier shares one thread with every other service, and each failure can cost it a message
 * for each channel. This holds a flood of messages to about a tenth of that thread while other work is waiting.
 */
@Injectable()
export class IdleScheduler {
  private turnStartedAt = -Infinity;
  private turnMs = MIN_TURN_MS;
  private pause: Promise<void> | undefined;

  /** Call this before each small piece of work. */
  async waitForTurn(): Promise<void> {
    if (this.pause) return this.pause;
    const workedMs = performance.now() - this.turnStartedAt;
    if (workedMs < this.turnMs) return;
    if (workedMs > this.turnMs + QUIET_MS) return this.startTurn(MIN_TURN_MS);
    this.pause = this.waitWhileBusy(Math.min(MAX_PAUSE_MS, PAUSE_FOR_EACH_MS_OF_WORK * workedMs));
    return this.pause;
  }

  private async waitWhileBusy(maxMs: number): Promise<void> {
    const until = performance.now() + maxMs;
    let isBusy: boolean;
    do {
      const before = performance.eventLoopUtilization();
      await sleep(CHECK_MS);
      isBusy = performance.eventLoopUtilization(before).utilization > BUSY_UTILIZATION;
    } while (isBusy && performance.now() < until);
    this.startTurn(isBusy ? MIN_TURN_MS : Math.min(MAX_TURN_MS, 2 * this.turnMs));
  }

  private startTurn(turnMs: number): void {
    this.turnStartedAt = performance.now();
    this.turnMs = turnMs;
    this.pause = undefined;
  }
}
