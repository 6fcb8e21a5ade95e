import { getLag, type BatchObserver, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { getTraceId, parseTraceparent, type ServiceName, type Topic } from '@crowsnest/contracts';
import type { ServiceHost } from '../core/service-host';
import type { Telemetry } from './telemetry';

/** This many dead letters in a row point to a broken producer or release, and not to one bad record. */
const DEAD_LETTER_STREAK_LIMIT = 100;

/** Returns a factory of observers, each of which counts and traces the batches of one topic. */
export function instrumentConsumers(
  service: ServiceName,
  { bus, settings }: ServiceHost,
  telemetry: Telemetry,
): (topic: Topic) => BatchObserver {
  const { metrics, logger } = telemetry;
  const events = metrics.counter('crowsnest_events_total', 'Records consumed, by outcome', ['topic', 'outcome']);
  const isTraced = settings.exportsTraces || logger.isLevelEnabled('debug');

  return (topic) => {
    let streak = 0;
    const count = (records: number, { rejections, applied, duplicates = 0 }: BatchResult): void => {
      const ignored = records - applied - duplicates - rejections.length;
      for (const [outcome, amount] of Object.entries({
        applied,
        duplicate: duplicates,
        ignored,
        dead_lettered: rejections.length,
      }))
        events.inc({ topic, outcome }, Math.max(0, amount));
    };
    count(0, { rejections: [], applied: 0 });
    metrics.gauge('crowsnest_consumer_lag', 'Records that wait for this service', () => getLag(bus, service, topic), {
      topic,
    });
    metrics.gauge('crowsnest_dead_letter_streak', 'Dead letters since the last good record', () => streak, { topic });

    return (records, result, startedAt) => {
      count(records.length, result);
      const rejected = new Set(result.rejections.map(({ record }) => record));
      for (const record of records) {
        streak = rejected.has(record) ? streak + 1 : 0;
        if (streak === DEAD_LETTER_STREAK_LIMIT) logger.error({ topic, streak }, 'Every record is being dead-lettered');
        if (isTraced) traceRecord(telemetry, record, startedAt, rejected.has(record));
      }
    };
  };
}

function traceRecord({ tracer, logger }: Telemetry, record: BusRecord, startedAt: number, isRejected: boolean): void {
  const { topic, partition, offset, headers, value } = record;
  const parent = parseTraceparent(headers.traceparent ?? findTraceparent(value));
  if (!parent) return;
  logger.debug({ topic, partition, offset, isRejected, traceId: getTraceId(parent) }, 'Consumed');
  const attributes = { 'messaging.destination.name': topic, 'messaging.kafka.offset': Number(offset) };
  tracer.begin({ name: `process ${topic}`, kind: 'consumer', parent, startedAt }).end(attributes, isRejected);
}

/** Each kind of event keeps its `traceparent` field at a different depth. */
function findTraceparent(value: Buffer | null): unknown {
  let found: unknown;
  try {
    JSON.parse(String(value), (key, field: unknown) => {
      if (key === 'traceparent') found ??= field;
      return field;
    });
  } catch {
    // A record that is not JSON belongs to no trace.
  }
  return found;
}
