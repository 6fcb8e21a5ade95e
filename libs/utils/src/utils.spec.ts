import { getEventListeners, once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, it } from '@jest/globals';
import {
  chunkByLimits,
  GroupCommit,
  VERSION_CONFLICT,
  retryOnConflict,
  PeriodicTask,
  timeoutSignal,
  UnavailableError,
  withTimeout,
} from '.';

describe('chunkWithin', () => {
  const length = (max) => ({ max, sizeOf: (text) => text.length });

  it('starts a new chunk when any capacity would be passed', () => {
    const chunks = chunkByLimits(['aa', 'bb', 'c', 'd', 'e', 'f'], length(4), { max: 3, sizeOf: () => 1 });
    expect(chunks).toEqual([['aa', 'bb'], ['c', 'd', 'e'], ['f']]);
  });

  it('gives an oversized item a chunk of its own', () => {
    expect(chunkByLimits(['a', 'oversized', 'b'], length(4))).toEqual([['a'], ['oversized'], ['b']]);
  });
});

describe('GroupCommit', () => {
  it('flushes what came during one flush in the next', async () => {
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

  it('fails a whole group, and goes on', async () => {
    const commits = new GroupCommit(async (items) => {
      if (items.includes('bad')) throw new Error('disk full');
    });
    const outcomes = await Promise.allSettled([commits.add('good'), commits.add('bad')]);
    expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    await expect(commits.add('good')).resolves.toBeUndefined();
  });
});

describe('waiting', () => {
  it('calls work that never ends unavailable', async () => {
    const waiting = withTimeout(new Promise(() => undefined), 10, 'Kafka');
    await expect(waiting).rejects.toEqual(new UnavailableError('Kafka did not answer within 0.01 s'));
  });

  it('repeats a step until it wins', async () => {
    let tries = 0;
    expect(await retryOnConflict(async () => (++tries < 3 ? VERSION_CONFLICT : tries))).toBe(3);
  });

  it('runs a routine again after a failure', async () => {
    const causes = [];
    let routine;
    await new Promise((twice) => {
      routine = new PeriodicTask(
        1,
        () => Promise.reject(new Error('down')),
        (cause) => causes.push(cause) === 2 && twice(),
      );
    });
    await routine.stop();
    expect(causes).toEqual(['down', 'down']);
  });
});

describe('timeLimited', () => {
  it('times out though garbage is collected meanwhile, and lets go of the other signal', async () => {
    setFlagsFromString('--expose-gc');
    const { signal: lasting } = new AbortController();
    const signal = timeoutSignal(100, lasting);
    setImmediate(runInNewContext('() => gc()'));
    await once(signal, 'abort');
    expect([signal.reason.name, getEventListeners(lasting, 'abort')]).toEqual(['TimeoutError', []]);
  });

  it('follows the other signal, also one that is aborted already', () => {
    const closing = new AbortController();
    const earlier = timeoutSignal(60_000, closing.signal);
    closing.abort('closed');
    expect([earlier.reason, timeoutSignal(60_000, closing.signal).reason]).toEqual(['closed', 'closed']);
  });
});
