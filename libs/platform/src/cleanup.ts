/** A stack of cleanup steps, which run in reverse order. */
export class Cleanup {
  private readonly steps: (() => unknown)[] = [];

  /** Runs the work, and then its cleanup steps, even if the work throws. */
  static async around<T>(work: (cleanup: Cleanup) => Promise<T>): Promise<T> {
    const cleanup = new Cleanup();
    try {
      return await work(cleanup);
    } finally {
      await cleanup.run();
    }
  }

  add(step: () => unknown): void {
    this.steps.push(step);
  }

  async run(): Promise<void> {
    for (let step = this.steps.pop(); step; step = this.steps.pop()) await step();
  }
}
