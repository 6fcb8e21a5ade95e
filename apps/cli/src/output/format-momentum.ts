import { formatSigned, type TrackedRepository } from '@crowsnest/contracts';

const BARS = '▁▂▃▄▅▆▇█';

/** Draws one bar for each day. A day between two readings is interpolated, and any other unknown day is blank. */
export function formatSparkline(values: readonly (number | null)[]): string | null {
  const known = values.flatMap((value, day) => (value === null ? [] : { day, value }));
  if (known.length < 2) return null;
  const least = Math.min(...known.map(({ value }) => value));
  const range = Math.max(...known.map(({ value }) => value)) - least;
  const bars = values.map((_, day) => {
    const before = known.findLast((point) => point.day <= day);
    const after = known.find((point) => point.day >= day);
    if (!before || !after) return ' ';
    const value = before.value + ((after.value - before.value) * (day - before.day)) / (after.day - before.day || 1);
    return BARS.charAt(Math.round(((BARS.length - 1) * (value - least)) / (range || 1)));
  });
  return bars.join('');
}

/** A change that is not this week's has its date. */
export function formatWeeklyChange({
  weeklyChange,
  lastReadingAt,
  isReadingCurrent,
}: TrackedRepository): string | null {
  if (weeklyChange === null) return null;
  return (
    formatSigned(weeklyChange) + (lastReadingAt && !isReadingCurrent ? ` (up to ${lastReadingAt.slice(0, 10)})` : '')
  );
}
