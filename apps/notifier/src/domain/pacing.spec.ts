import { describe, expect, it } from 'vitest';
import { Pacing } from './pacing';

/** Returns when each message leaves, with how many notices. Times are in seconds. */
function simulate(arrivals) {
  const [pacing, sent] = [new Pacing(), []];
  const waiting = arrivals.map((second) => ({ queuedAt: new Date(1000 * second).toISOString() }));
  for (let now = 0; waiting.length > 0; now += 100) {
    const due = waiting.filter(({ queuedAt }) => Date.parse(queuedAt) <= now);
    if (due.length === 0 || now < pacing.readyAt(due)) continue;
    sent.push([now / 1000, waiting.splice(0, pacing.shouldSummarize(due.length, now) ? due.length : 1).length]);
    pacing.recordSend(now, true);
  }
  return sent;
}
const every = (seconds) => Array.from({ length: 200 }, (_, index) => index * seconds);

describe('pacing', () => {
  it('sends a few singly, and soon', () => {
    expect(simulate([0, 0, 0, 60])).toEqual([
      [1.5, 1],
      [2.6, 1],
      [3.7, 1],
      [61.5, 1],
    ]);
  });

  it('summarizes a flood, and also a steady stream', () => {
    expect(simulate(every(0.02))).toEqual([[5.5, 200]]);
    expect(simulate(every(3)).length).toBeLessThanOrEqual(10 + 600 / 30);
  });

  it.each([0.5, 2, 3, 9, 12])(
    'keeps within the 25 posts in 5 minutes that Teams allows, with one notice every %d s',
    (gap) => {
      const times = simulate(every(gap)).map(([time]) => time);
      const counts = times.map((start) => times.filter((time) => time >= start && time <= start + 300).length);
      expect(Math.max(...counts)).toBeLessThanOrEqual(25);
    },
  );

  it('is back to normal after a quiet while', () => {
    expect(simulate([...every(3), 700]).at(-1)).toEqual([701.5, 1]);
  });
});
