import { SIGNALS, type Signal } from '@crowsnest/contracts';
import type { SignalThresholds } from '@crowsnest/settings';
import { median } from 'es-toolkit';

export interface StarReading {
  readonly day: number;
  readonly stars: number;
}

export interface ReadingAnalysis {
  /** True for a suspected glitch, which is treated as a day without a reading. */
  readonly isHeld: boolean;
  readonly dailyChange: number | null;
  readonly growthRate: number | null;
  readonly weeklyChange: number | null;
  readonly fired: readonly Signal[];
  /** The signals in `fired` that had not fired in the previous week. */
  readonly newSignals: readonly Signal[];
}

export const WEEK_DAYS = 7;
export const QUIET_DAYS = WEEK_DAYS;
export const BASELINE_DAYS = 28;
export const MIN_BASELINE_DAYS = 7;
const GLITCHES_TO_ACCEPT = 3;

/** The most earlier readings that the analysis of one reading can depend on. */
export const MAX_LOOKBACK_READINGS = BASELINE_DAYS + WEEK_DAYS + 2 * GLITCHES_TO_ACCEPT;

const EMPTY_ANALYSIS: ReadingAnalysis = {
  isHeld: false,
  dailyChange: null,
  growthRate: null,
  weeklyChange: null,
  fired: [],
  newSignals: [],
};

/** Analyzes each reading against those before it. The readings must be sorted by day. */
export function analyzeReadings(readings: readonly StarReading[], thresholds: SignalThresholds): ReadingAnalysis[] {
  const accepted: StarReading[] = [];
  const changesByDay = new Map<number, number>();
  const lastFired = new Map<Signal, number>();
  const isAccepted = createGlitchFilter(thresholds);

  return readings.map((reading) => {
    const { day, stars } = reading;
    const last = accepted.at(-1);
    if (!isAccepted(reading)) return { ...EMPTY_ANALYSIS, isHeld: true };
    const week = accepted.slice(-WEEK_DAYS).filter((earlier) => earlier.day >= day - WEEK_DAYS);
    accepted.push(reading);
    if (!last) return EMPTY_ANALYSIS;

    const gap = day - last.day;
    const dailyChange = (stars - last.stars) / gap;
    const fired =
      gap > WEEK_DAYS ? [] : detectSignals(reading, last, week, getBaselineChanges(changesByDay, day), thresholds);
    const newSignals = fired.filter((signal) => (lastFired.get(signal) ?? -Infinity) < day - QUIET_DAYS);
    for (const signal of fired) lastFired.set(signal, day);
    for (let baseline = Math.max(last.day + 1, day - BASELINE_DAYS); baseline <= day; baseline++)
      changesByDay.set(baseline, dailyChange);
    const weeklyChange = week[0]?.day === day - WEEK_DAYS ? stars - week[0].stars : null;
    return {
      isHeld: false,
      dailyChange,
      growthRate: last.stars === 0 ? null : (100 * dailyChange) / last.stars,
      weeklyChange,
      fired,
      newSignals,
    };
  });
}

/** The readings must be sorted by day. */
export function dropGlitches<Reading extends StarReading>(
  readings: readonly Reading[],
  thresholds: SignalThresholds,
): Reading[] {
  return readings.filter(createGlitchFilter(thresholds));
}

/** Returns a function that is given each reading in order, and tells whether it is accepted. */
function createGlitchFilter(thresholds: SignalThresholds): (reading: StarReading) => boolean {
  let last: StarReading | undefined;
  let glitches = 0;
  return (reading) => {
    if (last && isGlitch(reading, last, thresholds) && ++glitches < GLITCHES_TO_ACCEPT) return false;
    last = reading;
    glitches = 0;
    return true;
  };
}

export function isGlitch(
  { stars }: Pick<StarReading, 'stars'>,
  last: Pick<StarReading, 'stars'>,
  { glitch }: SignalThresholds,
): boolean {
  const loss = last.stars - stars;
  return loss >= glitch.loss && 100 * loss >= glitch.percent * last.stars;
}

function detectSignals(
  { day, stars }: StarReading,
  last: StarReading,
  week: readonly StarReading[],
  baseline: number[],
  thresholds: SignalThresholds,
): Signal[] {
  const { spike, breakout, coldStart, decline } = thresholds;
  const gap = day - last.day;
  const change = (stars - last.stars) / gap;
  // The gain is measured from the week's highest count, so that recovering from a dip is not a gain.
  const gain = (stars - Math.max(...week.map((earlier) => earlier.stars))) / gap;
  const reachesPercent = (part: number, percent: number): boolean => 100 * part >= percent * last.stars;
  const hasBaseline = baseline.length >= MIN_BASELINE_DAYS;
  const fires: Record<Signal, boolean> = {
    spike: stars >= spike.stars && change >= spike.gain && last.stars > 0 && reachesPercent(change, spike.percent),
    breakout: hasBaseline && gain >= breakout.gain && gain >= breakout.factor * median(baseline),
    coldStart: !hasBaseline && gain >= coldStart.gain && reachesPercent(gain, coldStart.percent),
    decline: -change >= decline.loss && reachesPercent(-change, decline.percent),
  };
  return SIGNALS.filter((signal) => fires[signal]);
}

function getBaselineChanges(changesByDay: ReadonlyMap<number, number>, day: number): number[] {
  const baseline: number[] = [];
  for (let earlier = day - BASELINE_DAYS; earlier < day; earlier++) {
    const change = changesByDay.get(earlier);
    if (change !== undefined) baseline.push(change);
  }
  return baseline;
}
