import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { IdleScheduler } from './idle-scheduler';

let now;
beforeEach(() => void vi.spyOn(performance, 'now').mockImplementation(() => now));
afterEach(() => void vi.restoreAllMocks());

/** Does pieces of work on a simulated clock, and returns the share of the time that they got. */
async function getShare({ utilization, pieces, gapMs = 0 }) {
  const PIECE_MS = 15;
  now = 0;
  // It is called before and after each check of 20 ms.
  vi.spyOn(performance, 'eventLoopUtilization').mockImplementation(() => ((now += 10), { utilization }));
  const scheduler = new IdleScheduler();
  for (let piece = 0; piece < pieces; piece++) {
    await scheduler.waitForTurn();
    now += PIECE_MS + gapMs;
  }
  return (pieces * (PIECE_MS + gapMs)) / now;
}

describe('the notifier', () => {
  it('takes less than a sixth of a busy process in a flood, and does not starve', async () => {
    const share = await getShare({ utilization: 1, pieces: 9 });
    expect(share).toBeLessThan(1 / 6);
    expect(share).toBeGreaterThan(1 / 15);
  });

  it('takes nearly all of an idle process', async () => {
    expect(await getShare({ utilization: 0, pieces: 200 })).toBeGreaterThan(0.9);
  });

  it('does not hold back single messages in a busy process', async () => {
    expect(await getShare({ utilization: 1, pieces: 10, gapMs: 1_000 })).toBe(1);
  });
});
