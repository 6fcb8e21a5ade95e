/** 2xx, 4xx, or anything else. */
export type Fate = 'accepted' | 'refused' | 'unknown';
export type Kind = 'event' | 'issue' | 'comment' | 'junk';

/** What was sent, each under a name of its own, and what its sender was told. */
export class Ledger {
  readonly fates = new Map<string, Fate>();

  /** It is unknown until it is answered. */
  newName(kind: Kind): string {
    const name = `${kind} ${this.fates.size + 1}`;
    this.fates.set(name, 'unknown');
    return name;
  }

  /** A try with no answer has no status. */
  note(name: string, statuses: readonly (number | undefined)[]): void {
    const hundreds = statuses.map((status) => Math.floor((status ?? 0) / 100));
    this.fates.set(
      name,
      hundreds.includes(2) ? 'accepted' : hundreds.every((digit) => digit === 4) ? 'refused' : 'unknown',
    );
  }

  named(kind: Kind, fate: Fate): string[] {
    return [...this.fates].filter(([name, its]) => its === fate && name.startsWith(kind)).map(([name]) => name);
  }

  /** What is wrong, given the names of this kind that have taken effect, as often as each has. */
  faultsOf(kind: Kind, found: readonly string[]): string[] {
    const times = new Map<string, number>();
    for (const name of found) times.set(name, (times.get(name) ?? 0) + 1);
    return [
      ...this.named(kind, 'accepted')
        .filter((name) => !times.has(name))
        .map((name) => `missing: ${name} was accepted, and is lost`),
      ...[...times].filter(([, count]) => count > 1).map(([name]) => `doubled: ${name}`),
      ...[...times.keys()]
        .filter((name) => (this.fates.get(name) ?? 'refused') === 'refused')
        .map((name) => `applied: ${name} was refused, or never sent`),
    ];
  }

  summary(): string {
    const counts = (kind: Kind): string =>
      (['accepted', 'refused', 'unknown'] as const)
        .map((fate) => `${this.named(kind, fate).length} ${fate}`)
        .join(', ');
    return `events: ${counts('event')}; issues: ${counts('issue')}; comments: ${counts('comment')}`;
  }
}
