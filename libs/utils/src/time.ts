export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export function addMilliseconds(instant: string, milliseconds: number): string {
  return new Date(Date.parse(instant) + milliseconds).toISOString();
}

export function secondsBetween(from: string, to: string): number {
  return Math.max(0, Math.round((Date.parse(to) - Date.parse(from)) / 1000));
}

type Instant = string | null | undefined;

/** Instants in ISO 8601 and UTC sort as text. */
export function earliest(instants: readonly Instant[]): string | undefined {
  return instants.reduce<string | undefined>((best, next) => (next && (!best || next < best) ? next : best), undefined);
}

export function latest(instants: readonly Instant[]): string | undefined {
  return instants.reduce<string | undefined>((best, next) => (next && (!best || next > best) ? next : best), undefined);
}
