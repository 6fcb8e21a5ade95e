import type { Topic } from '@crowsnest/contracts';
import { backoffMs, sleep } from '@crowsnest/utils';
import type { Backlog } from './bus';

/**
 * Waits until a group has committed every record that the topic holds now, whatever is published later. If the signal
 * is aborted first, it returns the number of those records that are left.
 */
export async function waitUntilCaughtUp(
  backlog: Backlog,
  group: string,
  topic: Topic,
  signal: AbortSignal,
): Promise<number> {
  let ranges = await backlog.getBacklog(group, topic);
  const ends = ranges;
  for (let attempt = 1; ; attempt++) {
    const left = ends.reduce((sum, { partition, position, end }) => {
      const reached = ranges.find((range) => range.partition === partition)?.position ?? position;
      return sum + Math.max(0, end - reached);
    }, 0);
    if (left === 0 || signal.aborted) return left;
    await sleep(backoffMs(attempt, 10, 250), signal);
    ranges = await backlog.getBacklog(group, topic);
  }
}
