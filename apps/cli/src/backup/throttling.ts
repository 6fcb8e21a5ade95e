/** A backup or restore reads or writes as fast as it can, so throttling is to be expected, and nobody is waiting. */
import type { CancellationReason } from '@aws-sdk/client-dynamodb';
import type { Dynamo } from '@crowsnest/dynamo';
import { backoffMs, errorName, MINUTE_MS, sleep, UnavailableError } from '@crowsnest/utils';

const MAX_STALL_MS = 10 * MINUTE_MS;
/** A shorter wait is not worth a message. */
const NOTICE_AFTER_MS = 2_000;

const THROTTLING_ERRORS = new Set([
  'ProvisionedThroughputExceededException',
  'RequestLimitExceeded',
  'ThrottlingException',
  // Too many tables are being created at once.
  'LimitExceededException',
]);
const THROTTLING_REASONS = new Set(['ProvisionedThroughputExceeded', 'ThrottlingError']);

export interface ThrottlingOptions {
  /** Called whenever a request has to wait again after a noticeable time. */
  readonly onWait?: () => void;
  readonly maxStallMs?: number;
}

interface BatchWrite {
  readonly RequestItems?: Record<string, unknown[]>;
  readonly UnprocessedItems?: Record<string, unknown[]>;
}

/**
 * Makes every request of this connection back off and try again while it is throttled. A batch write then resolves
 * only when no item is left unprocessed.
 */
export function retryWhileThrottled(
  dynamo: Dynamo,
  { onWait, maxStallMs = MAX_STALL_MS }: ThrottlingOptions = {},
): void {
  const { transport } = dynamo;
  dynamo.transport = async (first): Promise<object> => {
    let command = first;
    let stalledSince = Date.now();
    let attempt = 0;
    for (;;) {
      try {
        const response: BatchWrite = await transport(command);
        const left = countWrites(response.UnprocessedItems);
        if (left === 0) return response;
        if (left < countWrites((command.input as BatchWrite).RequestItems)) [stalledSince, attempt] = [Date.now(), 0];
        const Command = command.constructor as new (input: BatchWrite) => typeof command;
        command = new Command({ ...command.input, RequestItems: response.UnprocessedItems });
      } catch (error) {
        if (!isThrottling(error)) throw error;
      }
      const stalledMs = Date.now() - stalledSince;
      if (stalledMs > maxStallMs) {
        throw new UnavailableError(
          `it has throttled a request for ${maxStallMs / 1000} s. Raise the tables' capacity, and run the command again.`,
        );
      }
      if (stalledMs > NOTICE_AFTER_MS) onWait?.();
      await sleep(backoffMs(++attempt));
    }
  };
}

function countWrites(byTable: Record<string, unknown[]> = {}): number {
  return Object.values(byTable).flat().length;
}

function isThrottling(error: unknown): boolean {
  const { CancellationReasons: reasons = [] } = error as { CancellationReasons?: CancellationReason[] };
  return THROTTLING_ERRORS.has(errorName(error) ?? '') || reasons.some(({ Code = '' }) => THROTTLING_REASONS.has(Code));
}
