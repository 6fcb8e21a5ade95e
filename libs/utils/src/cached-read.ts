/** Shares the result of a read for a time, counted from the start of that read. A failed read is not kept. */
export class CachedRead<T> {
  private entry?: { readonly result: Promise<T>; readonly expiresAt: number };

  constructor(
    private readonly read: () => Promise<T>,
    private readonly lifetimeMs: number,
  ) {}

  get(): Promise<T> {
    const now = performance.now();
    if (this.entry && now < this.entry.expiresAt) return this.entry.result;
    const result = this.read();
    this.entry = { result, expiresAt: now + this.lifetimeMs };
    result.catch(() => this.clear());
    return result;
  }

  clear(): void {
    this.entry = undefined;
  }
}
