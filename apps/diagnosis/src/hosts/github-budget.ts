import type { RateLimit } from '@crowsnest/github';
import { HostError } from './ci-host';

/** Logs never take the last of the rate limit. Polling goes on until a twentieth is left. */
const RESERVED_FRACTION = 0.15;
/** Of what polling's share leaves, the rest is for the token's other users. */
const FRACTION_OF_REMAINDER = 0.6;
const MIN_SHARE = 0.05;

/** Keeps the fetching of logs from using the part of GitHub's rate limit that polling needs. */
export class GithubBudget {
  private readonly share: number;
  private window = { resetsAt: 0, calls: 0 };

  constructor(pollingShare: number) {
    this.share = Math.max(MIN_SHARE, (1 - pollingShare) * FRACTION_OF_REMAINDER);
  }

  /** Counts one call, or throws if it has to wait. `rateLimit` is as of the last response. */
  spend(rateLimit: RateLimit | undefined, now: number): void {
    if (!rateLimit || rateLimit.resetsAt <= now) return;
    const { limit, remaining, resetsAt } = rateLimit;
    if (this.window.resetsAt <= now) this.window = { resetsAt, calls: 1 };
    if (remaining <= RESERVED_FRACTION * limit || this.window.calls >= this.share * limit) {
      throw new HostError(
        "What is left of GitHub's rate limit for this hour is kept for polling.",
        true,
        resetsAt - now,
      );
    }
    this.window.calls++;
  }
}
