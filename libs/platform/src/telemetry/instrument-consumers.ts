import { lagOf, type BatchObserver, type BusRecord, type BatchResult } from '@crowsnest/bus';
import { traceIdOf, parseTraceparent, type Topic } from '@crowsnest/contracts';
import type { ServiceContext } from '../service-context';

/** So many dead letters with nothing handled between them mean a broken producer or release, not a bad record. */
const ALARMING_STREAK = 100;

/** Returns what counts and traces the batches of a topic that the service consumes. */
export function instrumentConsumers(context: ServiceContext): (topic: Topic) => BatchObserver {
  const { service, metrics, bus, logger, settings } = context;
  const events = metrics.counter('crowsnest_events_total', 'Records consumed, by what became of them', [
    'topic',
    'outcome',
  ]);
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
    metrics.gauge('crowsnest_consumer_lag', 'Records that wait for this service', () => lagOf(bus, service, topic), {
      topic,
    });
    metrics.gauge('crowsnest_dead_letter_streak', 'Dead letters since the last good record', () => streak, { topic });

    return (records, outcomes, startedAt) => {
      count(records.length, outcomes);
      const rejected = new Set(outcomes.rejections.map(({ record }) => record));
      for (const record of records) {
        streak = rejected.has(record) ? streak + 1 : 0;
        if (streak === ALARMING_STREAK) logger.error({ topic, streak }, 'Every record is being dead-lettered');
        if (isTraced) traceRecord(context, record, startedAt, rejected.has(record));
      }
    };
  };
}

function traceRecord(
  { tracer, logger }: ServiceContext,
  record: BusRecord,
  startedAt: number,
  isRejected: boolean,
): void {
  const { topic, partition, offset, headers, value } = record;
  // Text inside a string cannot pass for the field, since its quotes are escaped.
  const parent = parseTraceparent(headers.traceparent ?? /"traceparent":"([^"]*)"/.exec(String(value))?.[1]);
  if (!parent) return;
  logger.debug({ topic, partition, offset, isRejected, traceId: traceIdOf(parent) }, 'Consumed');
  const attributes = { 'messaging.destination.name': topic, 'messaging.kafka.offset': Number(offset) };
  tracer.begin({ name: `process ${topic}`, kind: 'consumer', parent, startedAt }).end(attributes, isRejected);
}
