import { describe, expect, it } from 'vitest';
import { CachedRead } from './cached-read';

describe('CachedRead', () => {
  it('shares one read until it is cleared', async () => {
    let reads = 0;
    const cache = new CachedRead(async () => ++reads, Infinity);
    expect([await cache.get(), await cache.get()]).toEqual([1, 1]);
    cache.clear();
    expect(await cache.get()).toBe(2);
  });

  it('reads again after its lifetime', async () => {
    let reads = 0;
    const cache = new CachedRead(async () => ++reads, 0);
    expect([await cache.get(), await cache.get()]).toEqual([1, 2]);
  });

  it('reads again after a failure', async () => {
    let reads = 0;
    const cache = new CachedRead(async () => (++reads === 1 ? Promise.reject(new Error('down')) : reads), Infinity);
    await expect(cache.get()).rejects.toThrow('down');
    expect(await cache.get()).toBe(2);
  });
});
