import { MINUTE_MS, sleep } from '@crowsnest/utils';
import type { GithubClient, GithubReader, RestResponse } from './client';
import { GithubUnavailableError } from './errors';

/** Calls stop when this much of the rate limit is left. Logs go on to 15%, and watches to 5%. */
const RESERVED_FRACTION = 0.3;
/** Work at the start of an hour must not use up what watches and logs need later in that hour. */
const SHARE = 0.3;
/** GitHub's secondary limit is 900 calls a minute, free ones included, and watches may make 600. */
const MS_PER_CALL = 200;
const BURST_CALLS = 600;

/** Wraps one GitHub client, and keeps work that can wait, such as an import, within its part of the rate limit. */
class LowPriorityClient implements GithubReader {
  readonly hasToken: boolean;
  readonly installation: GithubClient['installation'];
  private window = { resetsAt: 0, paidCalls: 0 };
  /** When the next call would be made if there were no bursts. */
  private pacedTime = -Infinity;

  constructor(
    private readonly client: GithubClient,
    private readonly now: () => Date,
    private readonly onCall: (isPaid: boolean) => void,
  ) {
    this.hasToken = client.hasToken;
    this.installation = client.installation;
  }

  async get(...call: Parameters<GithubClient['get']>): Promise<RestResponse> {
    this.assertQuotaLeft();
    await this.pace();
    let isPaid = true;
    try {
      const response = await this.client.get(...call);
      isPaid = response.body !== undefined || !this.hasToken;
      return response;
    } finally {
      this.count(isPaid);
    }
  }

  private assertQuotaLeft(): void {
    const { limit = 0, remaining = 0, resetsAt = 0 } = this.client.rateLimit ?? {};
    const waitMs = resetsAt - this.now().getTime();
    if (waitMs <= 0) return;
    const isShareSpent = this.window.resetsAt === resetsAt && this.window.paidCalls >= SHARE * limit;
    if (remaining > RESERVED_FRACTION * limit && !isShareSpent) return;
    const advice = this.hasToken ? '' : '; a GITHUB_TOKEN raises the limit';
    throw new GithubUnavailableError(
      `Paused for ${Math.ceil(waitMs / MINUTE_MS)} min, to leave the rest of GitHub's rate limit to watches and logs${advice}`,
      waitMs,
    );
  }

  private async pace(): Promise<void> {
    const now = performance.now();
    this.pacedTime = Math.max(this.pacedTime, now) + MS_PER_CALL;
    const waitMs = this.pacedTime - now - BURST_CALLS * MS_PER_CALL;
    if (waitMs > 0) await sleep(waitMs);
  }

  private count(isPaid: boolean): void {
    const { resetsAt = 0 } = this.client.rateLimit ?? {};
    if (this.window.resetsAt !== resetsAt) this.window = { resetsAt, paidCalls: 0 };
    if (isPaid) this.window.paidCalls++;
    this.onCall(isPaid);
  }
}

/** Returns a function that wraps each client once, so that all of a service's low-priority calls count together. */
export function createLowPriorityWrapper(
  now: () => Date,
  onCall: (isPaid: boolean) => void,
): (client: GithubClient) => LowPriorityClient {
  const wrapped = new WeakMap<GithubClient, LowPriorityClient>();
  return (client) => {
    const wrapper = wrapped.get(client) ?? new LowPriorityClient(client, now, onCall);
    wrapped.set(client, wrapper);
    return wrapper;
  };
}
