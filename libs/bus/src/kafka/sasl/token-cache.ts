import { errorMessage } from '@crowsnest/utils';
import type { Logger } from 'pino';

export interface AccessToken {
  readonly value: string;
  /** In epoch milliseconds. */
  readonly expiresAt: number;
}

/**
 * kafkajs authenticates a connection again 10 seconds before its token expires. It must then get a newer token, or it
 * would authenticate before every request.
 */
const MIN_REMAINING_MS = 15_000;
const RENEW_AT_FRACTION = 0.8;
/** Every connection asks for a token, so each result, even a failure, is reused briefly to spare the token's issuer. */
const MIN_REQUEST_INTERVAL_MS = 1_000;

/** Keeps one access token for all connections, and renews it before it expires. */
export class TokenCache {
  private current: (AccessToken & { readonly renewAt: number }) | undefined;
  private renewal: Promise<string> | undefined;
  private nextRequestAt = 0;

  constructor(
    private readonly fetchToken: () => Promise<AccessToken>,
    private readonly logger: Pick<Logger, 'warn'>,
    private readonly now: () => number = Date.now,
  ) {}

  get(): Promise<string> {
    const { current } = this;
    if (!current || this.now() > current.expiresAt - MIN_REMAINING_MS) return this.renew();
    // The old token still works, so nothing waits for the new one. `renew` logs a failure.
    if (this.now() >= current.renewAt) this.renew().catch(() => undefined);
    return Promise.resolve(current.value);
  }

  /** Forgets a token that a broker has refused, for example because its signing key was replaced. */
  discard(value: string): void {
    if (this.current?.value === value) this.current = undefined;
  }

  /** Concurrent callers share one request. */
  private renew(): Promise<string> {
    if (this.renewal && this.now() < this.nextRequestAt) return this.renewal;
    const requestedAt = this.now();
    this.nextRequestAt = Infinity;
    return (this.renewal = this.fetchToken()
      .then((token) => {
        this.current = { ...token, renewAt: requestedAt + RENEW_AT_FRACTION * (token.expiresAt - requestedAt) };
        return token.value;
      })
      .catch((error: unknown) => {
        if (this.current) this.logger.warn({ cause: errorMessage(error) }, 'Cannot renew the access token for Kafka');
        throw error;
      })
      .finally(() => (this.nextRequestAt = this.now() + MIN_REQUEST_INTERVAL_MS)));
  }
}
