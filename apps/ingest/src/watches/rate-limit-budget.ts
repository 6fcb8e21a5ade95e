import { HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import type { GithubClient, RestResponse } from '@crowsnest/github';
import type { GithubReader } from '../github/actions-api';

/** What polling has used of one of GitHub's hours. */
export interface QuotaUsage {
  readonly spent: number;
  readonly limit: number;
  readonly endsAt: number;
}

/** GitHub's secondary limit is 900, and counts the calls that are otherwise free. */
const MAX_CALLS_A_MINUTE = 600;
/** So much of the share may go at once. The rest is spread over the hour, so that a busy fleet is never blind for long. */
const AT_ONCE = 2 / 3;
/** Left to the token's other uses, whoever has spent the rest. */
const RESERVE = 0.05;

/** Past this, what can wait leaves the rest of the minute to the polls. */
const MAX_SPARE_CALLS_A_MINUTE = 200;
const MAX_TURNS_A_MINUTE = 4;

/** GitHub, with each call counted against a share of its rate limit. */
export class RateLimitBudget implements GithubReader {
  /** Unknown where GitHub has named no limit. */
  spending?: QuotaUsage;
  readonly hasToken: boolean;
  private minute = { endsAt: 0, calls: 0, paid: 0, turns: 0 };

  constructor(
    private readonly github: GithubClient,
    private readonly share: number,
    private readonly now: () => Date,
  ) {
    this.hasToken = github.hasToken;
  }

  async get(...call: Parameters<GithubClient['get']>): Promise<RestResponse> {
    const now = this.now().getTime();
    this.thisMinute().calls++;
    let isFree = false;
    try {
      const answer = await this.github.get(...call);
      isFree = answer.body === undefined && this.hasToken;
      return answer;
    } finally {
      if (!isFree) this.charge(now);
    }
  }

  /** Asked between repositories, so each that is under way can overdraw by a few calls. */
  mayGoOn(): boolean {
    return this.thisMinute().calls < MAX_CALLS_A_MINUTE && !this.isSpent();
  }

  isSpent(): boolean {
    const told = this.github.rateLimit;
    const isScarce =
      told !== undefined && told.resetsAt > this.now().getTime() && told.remaining <= RESERVE * told.limit;
    return isScarce || this.partUsed() >= 1;
  }

  /** Whether there is room for work that can wait. */
  hasSpare(): boolean {
    return this.partUsed() < 0.5 && this.thisMinute().paid < MAX_SPARE_CALLS_A_MINUTE;
  }

  /** For a paid call that even a quiet repository needs, and that a large fleet must not make all at once. */
  takeTurn(): boolean {
    return this.hasSpare() && this.thisMinute().turns++ < MAX_TURNS_A_MINUTE;
  }

  private thisMinute(): RateLimitBudget['minute'] {
    const now = this.now().getTime();
    if (now >= this.minute.endsAt) this.minute = { endsAt: now + MINUTE_MS, calls: 0, paid: 0, turns: 0 };
    return this.minute;
  }

  private partUsed(): number {
    const { spent = 0, limit = 1, endsAt = 0 } = this.spending ?? {};
    const hourLeft = Math.min(1, (endsAt - this.now().getTime()) / HOUR_MS);
    return hourLeft > 0 ? spent / (this.share * limit * (1 - (1 - AT_ONCE) * hourLeft)) : 0;
  }

  private charge(now: number): void {
    this.thisMinute().paid++;
    const told = this.github.rateLimit;
    if (this.spending && now < this.spending.endsAt)
      this.spending = { ...this.spending, spent: this.spending.spent + 1 };
    else if (told) this.spending = { spent: 1, limit: told.limit, endsAt: told.resetsAt };
  }
}
