import { getEventListeners, once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, it } from 'vitest';
import {
  chunkByLimits,
  GroupCommit,
  PeriodicTask,
  retryOnConflict,
  timeoutSignal,
  UnavailableError,
  VERSION_CONFLICT,
  withTimeout,
} from '.';

describe('chunkByLimits', () => {
  const length = (max) => ({ max, sizeOf: (text) => text.length });

  it('starts a new chunk when any limit would be exceeded', () => {
    const chunks = chunkByLimits(['aa', 'bb', 'c', 'd', 'e', 'f'], length(4), { max: 3, sizeOf: () => 1 });
    expect(chunks).toEqual([['aa', 'bb'], ['c', 'd', 'e'], ['f']]);
  });

  it('gives an oversized item a chunk of its own', () => {
    expect(chunkByLimits(['a', 'oversized', 'b'], length(4))).toEqual([['a'], ['oversized'], ['b']]);
  });
});

describe('GroupCommit', () => {
  it('writes the items that were added during a flush in the next one', async () => {
    const flushes = [];
    const late = [];
    const commits = new GroupCommit(async (items) => {
      if (flushes.push(items) === 1) late.push(commits.add(3), commits.add(4));
    });
    await Promise.all([commits.add(1), commits.add(2)]);
    await Promise.all(late);
    expect(flushes).toEqual([
      [1, 2],
      [3, 4],
    ]);
  });

  it('rejects every item of a failed flush, and accepts later items', async () => {
    const commits = new GroupCommit(async (items) => {
      if (items.includes('bad')) throw new Error('disk full');
    });
    const results = await Promise.allSettled([commits.add('good'), commits.add('bad')]);
    expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    await expect(commits.add('good')).resolves.toBeUndefined();
  });
});

describe('withTimeout', () => {
  it('throws UnavailableError for work that never ends', async () => {
    const waiting = withTimeout(new Promise(() => undefined), 10, 'Kafka');
    await expect(waiting).rejects.toEqual(new UnavailableError('Kafka did not answer within 0.01 s'));
  });
});

describe('retryOnConflict', () => {
  it('does not retry an error, even that of a nested call', async () => {
    let tries = 0;
    const error = new UnavailableError('down');
    await expect(retryOnConflict(() => (tries++, retryOnConflict(() => Promise.reject(error))))).rejects.toBe(error);
    expect(tries).toBe(1);
  });

  it('repeats a step until it has no conflict', async () => {
    let tries = 0;
    expect(await retryOnConflict(async () => (++tries < 3 ? VERSION_CONFLICT : tries))).toBe(3);
  });
});

describe('PeriodicTask', () => {
  it('runs again after a failure', async () => {
    const causes = [];
    let task;
    await new Promise((twice) => {
      task = new PeriodicTask(
        1,
        () => Promise.reject(new Error('down')),
        (cause) => causes.push(cause) === 2 && twice(),
      );
    });
    await task.stop();
    expect(causes).toEqual(['down', 'down']);
  });
});

describe('timeoutSignal', () => {
  it('times out even after a garbage collection, and removes its listener from the parent signal', async () => {
    setFlagsFromString('--expose-gc');
    const { signal: parent } = new AbortController();
    const signal = timeoutSignal(100, parent);
    setImmediate(runInNewContext('() => gc()'));
    await once(signal, 'abort');
    expect([signal.reason.name, getEventListeners(parent, 'abort')]).toEqual(['TimeoutError', []]);
  });

  it('is aborted with its parent signal, even if that was aborted earlier', () => {
    const closing = new AbortController();
    const earlier = timeoutSignal(60_000, closing.signal);
    closing.abort('closed');
    expect([earlier.reason, timeoutSignal(60_000, closing.signal).reason]).toEqual(['closed', 'closed']);
  });
});
