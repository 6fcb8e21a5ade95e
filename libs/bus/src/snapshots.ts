import {
  cloudEvent,
  MEGABYTE,
  SNAPSHOT_SENT,
  snapshotRequestEventSchema,
  TOPICS,
  type SearchSource,
  type SnapshotItem,
} from '@crowsnest/contracts';
import { chunkByLimits } from '@crowsnest/utils';
import { randomUUID } from 'node:crypto';
import type { BatchResult } from './batch-result';
import type { Bus, BusRecord } from './bus';
import { eventMessage } from './event-message';
import { parseEvents } from './parse-events';

export interface SnapshotStep {
  /** Empty for a step that found nothing. */
  readonly items: readonly SnapshotItem[];
  /** Where to continue after this step. */
  readonly cursor: string;
}

const MAX_STEPS_PER_PAGE = 500;
const MAX_PAGE_BYTES = MEGABYTE;
/** Small, because the embedded log keeps a fixed number of records, whatever their size. */
const MAX_EVENT_BYTES = 16_000;

/** Publishes the page of a service's data that the search service asks for. `read` starts after the cursor. */
export async function answerSnapshotRequests(
  bus: Bus,
  source: SearchSource,
  records: readonly BusRecord[],
  read: (cursor: string | undefined) => AsyncIterable<SnapshotStep>,
): Promise<BatchResult> {
  const { events, rejections } = parseEvents(records, snapshotRequestEventSchema);
  // Only one request is open at a time, so any earlier ones have been repeated or given up.
  const request = events.findLast(({ data }) => data.source === source)?.data;
  if (!request) return { rejections, applied: 0 };

  const { items, nextCursor } = await readPage(read(request.cursor ?? undefined));
  const chunks = items.length > 0 ? chunkByLimits(items, { max: MAX_EVENT_BYTES, sizeOf }) : [[]];
  const time = new Date().toISOString();
  const messages = chunks.map((chunk, index) => {
    const pageEnd = index === chunks.length - 1 ? { itemCount: items.length, nextCursor } : undefined;
    const data = { ...request, items: chunk, pageEnd };
    return eventMessage(cloudEvent(source, randomUUID(), { type: SNAPSHOT_SENT, time, subject: source, data }));
  });
  await bus.publish(TOPICS.snapshots, messages);
  return { rejections, applied: 1 };
}

async function readPage(
  steps: AsyncIterable<SnapshotStep>,
): Promise<{ items: SnapshotItem[]; nextCursor: string | null }> {
  const items: SnapshotItem[] = [];
  let stepCount = 0;
  let bytes = 0;
  for await (const step of steps) {
    items.push(...step.items);
    bytes += sizeOf(step.items);
    if (++stepCount === MAX_STEPS_PER_PAGE || bytes > MAX_PAGE_BYTES) return { items, nextCursor: step.cursor };
  }
  return { items, nextCursor: null };
}

function sizeOf(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}
