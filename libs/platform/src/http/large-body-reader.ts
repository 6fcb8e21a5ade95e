import { Transform, type Readable } from 'node:stream';
import { ApiError, MEGABYTE } from '@crowsnest/contracts';
import type { Settings } from '@crowsnest/settings';
import { sleep } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import getRawBody from 'raw-body';
import { SETTINGS } from '../core/tokens';
import { Metrics } from '../telemetry/metrics';
import { ByteBudget } from './byte-budget';

declare module 'fastify' {
  interface FastifyRequest {
    /** Frees the budget that a large body holds. It is called when the response is ready. */
    releaseBody: (() => void) | null;
  }
}

/** Node buffers about this much for each connection anyway, so a budget would not save it. */
export const SMALL_BODY_BYTES = 64 * 1024;
/** GitHub gives up on a webhook after 10 s. */
const MAX_WAIT_MS = 5_000;
/** While others wait, a body has to arrive at a pace that would complete it in this time. */
const MAX_UPLOAD_MS = 10_000;
const PACE_CHECK_MS = 500;
/** Parsing blocks the thread, so small requests get this much time after each large body. */
const PAUSE_MS_PER_MEGABYTE = 10;

/** Reads large bodies within a budget of memory. Senders without a token have their own, so they cannot crowd others out. */
@Injectable()
export class LargeBodyReader {
  private readonly budgets: Readonly<Record<'anonymous' | 'authenticated', ByteBudget>>;
  /** When the next body may be handled. Those of up to a megabyte do not wait behind the larger ones. */
  private readonly nextTurns = { medium: Promise.resolve(), large: Promise.resolve() };
  private readonly refusals: ReturnType<Metrics['counter']>;

  constructor(@Inject(SETTINGS) { maxInFlightBytes }: Pick<Settings, 'maxInFlightBytes'>, metrics: Metrics) {
    this.budgets = {
      anonymous: new ByteBudget(maxInFlightBytes / 2),
      authenticated: new ByteBudget(maxInFlightBytes / 2),
    };
    this.refusals = metrics.counter('crowsnest_bodies_refused_total', 'Large bodies refused for lack of memory', [
      'reason',
    ]);
    for (const [sender, budget] of Object.entries(this.budgets))
      metrics.gauge('crowsnest_body_bytes_in_flight', 'Memory reserved for large bodies', () => budget.usedBytes, {
        sender,
      });
  }

  /** Resolves when it is the request's turn to be handled. `maxBytes` is the body's length, or else the route's limit. */
  async read(request: FastifyRequest, maxBytes: number): Promise<Buffer> {
    const held = new AbortController();
    request.releaseBody = (): void => held.abort();
    const budget = this.budgets[request.caller ? 'authenticated' : 'anonymous'];
    const body = await getRawBody(this.meter(request.raw, budget, maxBytes, held.signal), { limit: maxBytes });
    if (body.length > SMALL_BODY_BYTES) await this.waitForTurn(body.length / MEGABYTE);
    return body;
  }

  /** A turn does not last until the response, so a slow store cannot keep other bodies waiting. */
  private waitForTurn(megabytes: number): Promise<void> {
    const size = megabytes > 1 ? 'large' : 'medium';
    const turn = this.nextTurns[size];
    this.nextTurns[size] = turn.then(async () => {
      // The parsing begins during this first wait, which cannot end before it does.
      if (size === 'large') await sleep(PAUSE_MS_PER_MEGABYTE);
      await sleep(PAUSE_MS_PER_MEGABYTE * megabytes);
    });
    return turn;
  }

  /** Passes the body on, but stops once it is large, until the budget has room for all of it. */
  private meter(raw: Readable, budget: ByteBudget, maxBytes: number, held: AbortSignal): Readable {
    let received = 0;
    const meter = new Transform({
      transform: (chunk: Buffer, _encoding, done): void => {
        const becomesLarge = received <= SMALL_BODY_BYTES && received + chunk.length > SMALL_BODY_BYTES;
        received += chunk.length;
        if (!becomesLarge) return done(null, chunk);
        const deadline = setTimeout(() => this.refuse(meter, 'busy'), MAX_WAIT_MS);
        budget
          .reserve(maxBytes, held)
          .then(() => {
            this.watchPace(meter, () => received / maxBytes, budget);
            done(null, chunk);
          }, done)
          .finally(() => clearTimeout(deadline));
      },
    });
    raw.once('error', (error) => meter.destroy(error));
    // The error reaches the reader through its own listener, which it removes once it has given up.
    meter.on('error', () => undefined);
    held.addEventListener('abort', () => meter.destroy());
    return raw.pipe(meter);
  }

  /** It takes two slow checks in a row, because one can be slow only because this thread was busy. */
  private watchPace(meter: Transform, getProgress: () => number, budget: ByteBudget): void {
    let lastProgress = 0;
    let slowChecks = 0;
    const timer = setInterval(() => {
      if (meter.destroyed) return clearInterval(timer);
      slowChecks = getProgress() - lastProgress < PACE_CHECK_MS / MAX_UPLOAD_MS ? slowChecks + 1 : 0;
      lastProgress = getProgress();
      if (slowChecks >= 2 && budget.hasWaiters) this.refuse(meter, 'slow');
    }, PACE_CHECK_MS).unref();
  }

  private refuse(meter: Transform, reason: 'busy' | 'slow'): void {
    if (meter.destroyed) return;
    this.refusals.inc({ reason });
    const problem =
      reason === 'slow'
        ? 'The body arrives too slowly while other large bodies wait'
        : 'Too many large bodies are arriving at once';
    meter.destroy(new ApiError('overloaded', `${problem} (CROWSNEST_MAX_IN_FLIGHT_MB). Send this again later.`));
  }
}
