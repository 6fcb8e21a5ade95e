/** `accepted` is 2xx, `refused` is 4xx, and `unknown` is anything else. */
export type RequestOutcome = 'accepted' | 'refused' | 'unknown';
export type Kind = 'event' | 'issue' | 'edit' | 'comment' | 'log' | 'junk';

/** Records each request under a unique name, with the outcome that its sender saw. */
export class RequestLog {
  readonly outcomes = new Map<string, RequestOutcome>();

  /** A new request's outcome is unknown until it is recorded. */
  newName(kind: Kind): string {
    const name = `${kind} ${this.outcomes.size + 1}`;
    this.outcomes.set(name, 'unknown');
    return name;
  }

  /** An attempt that got no response has no status. */
  record(name: string, statuses: readonly (number | undefined)[]): void {
    const hundreds = statuses.map((status) => Math.floor((status ?? 0) / 100));
    this.outcomes.set(
      name,
      hundreds.includes(2) ? 'accepted' : hundreds.every((digit) => digit === 4) ? 'refused' : 'unknown',
    );
  }

  getNames(kind: Kind, outcome: RequestOutcome): string[] {
    return [...this.outcomes]
      .filter(([name, recorded]) => recorded === outcome && name.startsWith(kind))
      .map(([name]) => name);
  }

  /** Compares the log with `found`, which lists each name of this kind once for every time that it took effect. */
  findViolations(kind: Kind, found: readonly string[]): string[] {
    const times = new Map<string, number>();
    for (const name of found) times.set(name, (times.get(name) ?? 0) + 1);
    return [
      ...this.getNames(kind, 'accepted')
        .filter((name) => !times.has(name))
        .map((name) => `missing: ${name} was accepted, and is lost`),
      ...[...times].filter(([, count]) => count > 1).map(([name]) => `doubled: ${name}`),
      ...[...times.keys()]
        .filter((name) => (this.outcomes.get(name) ?? 'refused') === 'refused')
        .map((name) => `applied: ${name} was refused, or never sent`),
    ];
  }

  summary(): string {
    const counts = (kind: Kind): string =>
      (['accepted', 'refused', 'unknown'] as const)
        .map((outcome) => `${this.getNames(kind, outcome).length} ${outcome}`)
        .join(', ');
    return `events: ${counts('event')}; issues: ${counts('issue')}; edits: ${counts('edit')}; comments: ${counts('comment')}; logs: ${counts('log')}`;
  }
}
