import { truncate, traceIdOf, type ChannelDelivery, type Notice, type Ticket } from '@crowsnest/contracts';
import { DAY_MS, HOUR_MS, addMilliseconds, MINUTE_MS } from '@crowsnest/utils';
import { v7 as timeOrderedUuid } from 'uuid';
import { buildMessage } from '../messages/message';
import type { SendResult } from '../transports/send-errors';

/** One notice for one channel. */
export interface Delivery extends Omit<ChannelDelivery, 'event' | 'repo' | 'headline'> {
  readonly notice: Notice;
  /** When it was created, or asked for again. */
  readonly queuedAt: string;
  /** Since then, without those that were only asked to wait. */
  readonly failures: number;
  /** Its channel's, at the last attempt. */
  readonly mends?: number;
}

/** The schedule of Standard Webhooks. */
const RETRY_GAPS_MS = [5_000, 5 * MINUTE_MS, 30 * MINUTE_MS, ...[2, 5, 10, 14, 20, 24].map((hours) => hours * HOUR_MS)];
const JITTER = 0.1;
/** Longer than the schedule. It bounds a queue whose channel is dead or always busy. */
const LIFE_MS = 5 * DAY_MS;
export const LONGEST_PAUSE_MS = DAY_MS;
/** So that one event's deliveries to every channel fit one transaction. */
const MAX_NOTICE_BYTES = 35_000;

export function createDelivery(notice: Notice, now: Date): Delivery {
  const createdAt = now.toISOString();
  return {
    id: `msg_${timeOrderedUuid().replaceAll('-', '')}`,
    notice: withinSize(notice),
    createdAt,
    queuedAt: createdAt,
    nextAttemptAt: createdAt,
    status: 'pending',
    attempts: 0,
    failures: 0,
    error: null,
    lastAttemptAt: null,
    isSummarized: false,
  };
}

/** `chance` is from 0 to 1, and spreads the retries. */
export function afterAttempt(
  before: Delivery,
  { error, remark, retryAfterMs = 0, isThrottled, isGone }: SendResult,
  now: string,
  chance: number,
): Delivery {
  const tried = { ...before, attempts: before.attempts + 1, lastAttemptAt: now, error: error ?? remark ?? null };
  if (!error) return { ...tried, status: 'sent', nextAttemptAt: null };
  const gapMs = isThrottled ? 0 : RETRY_GAPS_MS[before.failures];
  if (gapMs === undefined || isGone) return markFailed(tried, error);
  const waitMs = Math.max(gapMs * (1 + JITTER * chance), Math.min(retryAfterMs, LONGEST_PAUSE_MS));
  return { ...tried, failures: before.failures + (isThrottled ? 0 : 1), nextAttemptAt: addMilliseconds(now, waitMs) };
}

/** Once its channel has been mended, it is due, and its schedule begins anew. */
export function afterMends(before: Delivery, mends: number | undefined, now: string): Delivery {
  return before.mends === mends ? before : { ...before, mends, failures: 0, nextAttemptAt: now };
}

export function markFailed(before: Delivery, error: string): Delivery {
  return { ...before, status: 'failed', error, nextAttemptAt: null };
}

export function isOutdated({ queuedAt }: Delivery, now: string): boolean {
  return addMilliseconds(queuedAt, LIFE_MS) < now;
}

export function requeue(before: Delivery, now: string): Delivery {
  return { ...before, status: 'pending', queuedAt: now, failures: 0, nextAttemptAt: now };
}

export function toDeliveryResponse(delivery: Delivery): ChannelDelivery {
  const { id, notice, status, attempts, error, createdAt, lastAttemptAt, nextAttemptAt, isSummarized } = delivery;
  const headline = truncate(buildMessage(delivery, '').headline, 200);
  return {
    id,
    event: notice.event,
    repo: notice.repo,
    traceId: traceIdOf(notice.change?.traceparent),
    headline,
    status,
    attempts,
    error,
    createdAt,
    lastAttemptAt,
    nextAttemptAt,
    isSummarized,
  };
}

function withinSize(notice: Notice): Notice {
  const { ticket, change } = notice;
  if (!ticket || Buffer.byteLength(JSON.stringify(notice)) <= MAX_NOTICE_BYTES) return notice;
  const cut = <Run extends { message?: string | null }>(run: Run): Run => ({
    ...run,
    message: run.message && truncate(run.message, 500),
    failedJobs: [],
  });
  const lean: Ticket = { ...cut(ticket), description: null, redWorkflows: ticket.redWorkflows.slice(0, 1) };
  return {
    ...notice,
    ticket: lean,
    change: change && { ...change, run: change.run && cut(change.run), pass: change.pass && cut(change.pass) },
  };
}
