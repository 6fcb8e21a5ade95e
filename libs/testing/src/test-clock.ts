import { DAY_MS, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';

export interface Duration {
  readonly days?: number;
  readonly hours?: number;
  readonly minutes?: number;
  readonly seconds?: number;
}

/** A clock that a test can move forward. */
export class TestClock {
  private offsetMs = 0;

  private constructor(private readonly readBase: () => number) {}

  /** A clock that moves only when the test advances it. */
  static frozen(start: number = Date.now()): TestClock {
    return new TestClock(() => start);
  }

  /** A clock that also follows real time. */
  static running(): TestClock {
    return new TestClock(Date.now);
  }

  readonly now = (): Date => new Date(this.readBase() + this.offsetMs);

  advance(duration: Duration): void {
    this.offsetMs += toMilliseconds(duration);
  }

  /** An earlier time, in ISO 8601. */
  ago(duration: Duration): string {
    return new Date(this.now().getTime() - toMilliseconds(duration)).toISOString();
  }
}

function toMilliseconds({ days = 0, hours = 0, minutes = 0, seconds = 0 }: Duration): number {
  return days * DAY_MS + hours * HOUR_MS + minutes * MINUTE_MS + seconds * 1000;
}
