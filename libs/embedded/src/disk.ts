import { statfsSync } from 'node:fs';

const CACHE_MS = 250;

export function getFreeBytes(path: string): number {
  const { bavail, bsize, blocks } = statfsSync(path);
  // Some network file systems report a size of 0.
  return blocks === 0 ? Infinity : bavail * bsize;
}

/** The disk under the data folder. New work is refused while there is still room to finish what was accepted. */
export class Disk {
  private cached = { at: -Infinity, freeBytes: 0 };

  constructor(
    private readonly path: string,
    private readonly minFreeBytes: number,
  ) {}

  get freeBytes(): number {
    const now = performance.now();
    if (now - this.cached.at > CACHE_MS) this.cached = { at: now, freeBytes: getFreeBytes(this.path) };
    return this.cached.freeBytes;
  }

  get isFull(): boolean {
    return this.freeBytes < this.minFreeBytes;
  }
}
