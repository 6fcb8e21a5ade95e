import { UnavailableError } from '@crowsnest/utils';
import { uniqBy } from 'es-toolkit';
import { mergeBatchResults, type BatchResult } from './batch-result';
import type { BusRecord } from './bus';

export type RecordsHandler = (records: BusRecord[]) => Promise<BatchResult>;

/** Returns a handler that gives each batch to all of the handlers, and waits for all of them even if one fails. */
export function combineHandlers(handlers: readonly RecordsHandler[]): RecordsHandler {
  return async (records) => {
    const settled = await Promise.allSettled(handlers.map((handler) => handler(records)));
    const errors = settled.flatMap((result): unknown[] => (result.status === 'rejected' ? [result.reason] : []));
    // An outage takes precedence, so that no record is dead-lettered before every handler could try it.
    if (errors.length > 0) throw errors.find((error) => error instanceof UnavailableError) ?? errors[0];

    const total = mergeBatchResults(settled.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])));
    return handlers.length > 1 ? countEachRecordOnce(total, records.length) : total;
  };
}

function countEachRecordOnce(total: BatchResult, recordCount: number): BatchResult {
  const rejections = uniqBy(total.rejections, ({ record }) => record);
  const accepted = recordCount - rejections.length;
  const applied = Math.min(total.applied, accepted);
  return { rejections, applied, duplicates: Math.min(total.duplicates ?? 0, accepted - applied) };
}
