export const DAY_MS = 86_400_000;

export const toDate = (instant: string): string => instant.slice(0, 10);

/** Every day from the first reading to the last, so that a day with none is a gap. */
export function listDays(instants: readonly string[]): string[] {
  const times = instants.map(Date.parse);
  const first = Math.min(...times);
  const last = Math.max(...times);
  return times.length === 0
    ? []
    : Array.from({ length: 1 + (last - first) / DAY_MS }, (_, day) =>
        toDate(new Date(first + day * DAY_MS).toISOString()),
      );
}

export function fullDayLabel(instant: string): string {
  return new Date(instant).toLocaleDateString('en', { dateStyle: 'medium', timeZone: 'UTC' });
}
