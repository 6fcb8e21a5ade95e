import { getTraceId, truncate, type ChannelDelivery } from '@crowsnest/contracts';
import type { QueuedDelivery } from '@crowsnest/entities';
import { buildMessage } from '../messages/message';

const MAX_HEADLINE_CHARACTERS = 200;

export function toDeliveryResponse(delivery: QueuedDelivery): ChannelDelivery {
  const { id, notice, status, attempts, error, createdAt, lastAttemptAt, nextAttemptAt, isSummarized } = delivery;
  const headline = truncate(buildMessage(delivery, '').headline, MAX_HEADLINE_CHARACTERS);
  return {
    id,
    event: notice.event,
    repo: notice.repo,
    traceId: getTraceId(notice.change?.traceparent),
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
