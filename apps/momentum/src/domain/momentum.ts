import { describeRate, formatSigned, type Momentum } from '@crowsnest/contracts';
import type { SignalThresholds } from '@crowsnest/settings';
import { median } from 'es-toolkit';
import { startOfDay, toDayNumber } from './days';
import { getFirstCurrentDay } from './freshness';
import { BASELINE_DAYS, dropGlitches, MIN_BASELINE_DAYS, WEEK_DAYS, type StarReading } from './signals';

/** These were chosen by replaying real counts; see docs/internals/performance.md. */
const HALF_LIFE_DAYS = 2;
/** Without these two, the first stars of a tiny or a quiet repository would outrank everything. */
const BASELINE_STARS = 10;
const BASELINE_SHARE = 0.02;

/** The momentum of a reading depends on no older ones than this. */
export const MOMENTUM_DAYS = BASELINE_DAYS + 2 * WEEK_DAYS;

/**
 * Compares the recent daily gain, in which later days weigh more, with the repository's own baseline: its usual daily
 * gain in the four weeks before the last. The readings must be sorted by day. Returns null without a recent change.
 */
export function computeMomentum(all: readonly StarReading[], thresholds: SignalThresholds): Momentum | null {
  const firstDay = (all.at(-1)?.day ?? 0) - MOMENTUM_DAYS;
  const readings = dropGlitches(
    all.filter(({ day }) => day >= firstDay),
    thresholds,
  );
  const last = readings.at(-1);
  const start = last && readings.find(({ day }) => day >= last.day - WEEK_DAYS);
  if (!last || !start || start === last) return null;

  let weightedGains = 0;
  let weights = 0;
  const baseline: number[] = [];
  for (const { day, gain } of getDailyGains(readings)) {
    const age = last.day - day;
    const weight = 0.5 ** (age / HALF_LIFE_DAYS);
    weightedGains += weight * gain;
    weights += weight;
    if (age >= WEEK_DAYS && age < WEEK_DAYS + BASELINE_DAYS) baseline.push(gain);
  }
  const usual = baseline.length >= MIN_BASELINE_DAYS ? median(baseline) : undefined;
  return {
    score: weightedGains / weights / ((usual ?? 0) + BASELINE_STARS + BASELINE_SHARE * last.stars),
    gain: last.stars - start.stars,
    days: last.day - start.day,
    usualWeeklyGain: usual === undefined ? null : Math.round(WEEK_DAYS * usual),
    stars: last.stars,
    recordedAt: startOfDay(last.day).toISOString(),
  };
}

/** A repository had no stars on the day before its creation, so a new one has a gain from its first reading on. */
export function prependCreation(readings: readonly StarReading[], createdDay: number): readonly StarReading[] {
  const [first] = readings;
  return first && first.stars > 0 && first.day >= createdDay
    ? [{ day: createdDay - 1, stars: 0 }, ...readings]
    : readings;
}

export function isMomentumCurrent({ recordedAt }: Momentum, now: Date): boolean {
  return toDayNumber(new Date(recordedAt)) >= getFirstCurrentDay(now);
}

export function describeMomentum(momentum: Momentum | null, now: Date): string {
  if (!momentum) return 'No trend is known yet, so it is ranked by its stars.';
  const { gain, days, usualWeeklyGain, stars, recordedAt } = momentum;
  const percent = gain > 0 && stars > gain ? ` (+${describePercent((100 * gain) / (stars - gain))}%)` : '';
  const end = isMomentumCurrent(momentum, now) ? '' : ` up to ${recordedAt.slice(0, 10)}`;
  const usual = usualWeeklyGain === null ? '' : `, against ${formatSigned(usualWeeklyGain)} in a usual week`;
  const change = `${formatSigned(gain)} ${Math.abs(gain) === 1 ? 'star' : 'stars'}`;
  return `${change}${percent} in ${days === 1 ? 'a day' : `${days} days`}${end}${usual}.`;
}

function describePercent(percent: number): string {
  return percent < 10 ? describeRate(percent) : Math.round(percent).toLocaleString('en');
}

/** As for signals, a gain is measured from the highest count of the week before, and is spread over a gap. */
function* getDailyGains(readings: readonly StarReading[]): Generator<{ day: number; gain: number }> {
  for (const [index, { day, stars }] of readings.entries()) {
    const week = readings
      .slice(Math.max(0, index - WEEK_DAYS), index)
      .filter((earlier) => earlier.day >= day - WEEK_DAYS);
    const previous = week.at(-1);
    if (!previous) continue;
    const gain = Math.max(0, stars - Math.max(...week.map((earlier) => earlier.stars))) / (day - previous.day);
    for (let covered = previous.day + 1; covered <= day; covered++) yield { day: covered, gain };
  }
}
