import { SIGNALS, type Signal } from '@crowsnest/contracts';
import type { SignalThresholds } from '@crowsnest/settings';

export interface Reading {
  readonly day: number;
  readonly stars: number;
}

export interface ReadingAnalysis {
  /** A glitch, which counts as a gap. */
  readonly isHeld: boolean;
  readonly dailyChange: number | null;
  readonly growthRate: number | null;
  readonly weeklyChange: number | null;
  readonly fired: readonly Signal[];
  /** Those of `fired` that had not fired in the week before. */
  readonly newSignals: readonly Signal[];
}

const WEEK = 7;
export const QUIET_DAYS = WEEK;
const BASELINE_DAYS = 28;
const KNOWN_DAYS_NEEDED = 7;
const GLITCHES_TO_BELIEVE = 3;

/** How many earlier readings an assessment can rest on. */
export const MAX_LOOKBACK_READINGS = BASELINE_DAYS + WEEK + 2 * GLITCHES_TO_BELIEVE;

const NOTHING: ReadingAnalysis = {
  isHeld: false,
  dailyChange: null,
  growthRate: null,
  weeklyChange: null,
  fired: [],
  newSignals: [],
};

/** Assesses each of a repository's readings, which are in the order of their days, from those before it. */
export function analyzeReadings(readings: readonly Reading[], thresholds: SignalThresholds): ReadingAnalysis[] {
  const accepted: Reading[] = [];
  const changeOn = new Map<number, number>();
  const lastFired = new Map<Signal, number>();
  let glitches = 0;

  return readings.map((reading) => {
    const { day, stars } = reading;
    const last = accepted.at(-1);
    if (last && isGlitch(reading, last, thresholds) && ++glitches < GLITCHES_TO_BELIEVE)
      return { ...NOTHING, isHeld: true };
    glitches = 0;
    const week = accepted.slice(-WEEK).filter((earlier) => earlier.day >= day - WEEK);
    accepted.push(reading);
    if (!last) return NOTHING;

    const gap = day - last.day;
    const dailyChange = (stars - last.stars) / gap;
    const fired = gap > WEEK ? [] : detectSignals(reading, last, week, knownChanges(changeOn, day), thresholds);
    const news = fired.filter((signal) => (lastFired.get(signal) ?? -Infinity) < day - QUIET_DAYS);
    for (const signal of fired) lastFired.set(signal, day);
    for (let known = Math.max(last.day + 1, day - BASELINE_DAYS); known <= day; known++)
      changeOn.set(known, dailyChange);
    const weeklyChange = week[0]?.day === day - WEEK ? stars - week[0].stars : null;
    return {
      isHeld: false,
      dailyChange,
      growthRate: last.stars === 0 ? null : (100 * dailyChange) / last.stars,
      weeklyChange,
      fired,
      newSignals: news,
    };
  });
}

export function isGlitch(
  { stars }: Pick<Reading, 'stars'>,
  last: Pick<Reading, 'stars'>,
  { glitch }: SignalThresholds,
): boolean {
  const loss = last.stars - stars;
  return loss >= glitch.loss && 100 * loss >= glitch.percent * last.stars;
}

function detectSignals(
  { day, stars }: Reading,
  last: Reading,
  week: readonly Reading[],
  known: number[],
  thresholds: SignalThresholds,
): Signal[] {
  const { spike, breakout, coldStart, decline } = thresholds;
  const gap = day - last.day;
  const change = (stars - last.stars) / gap;
  // From the week's highest, so that winning back a dip is no gain.
  const gain = (stars - Math.max(...week.map((earlier) => earlier.stars))) / gap;
  const isShare = (part: number, percent: number): boolean => 100 * part >= percent * last.stars;
  const hasBaseline = known.length >= KNOWN_DAYS_NEEDED;
  const fires: Record<Signal, boolean> = {
    spike: stars >= spike.stars && change >= spike.gain && last.stars > 0 && isShare(change, spike.percent),
    breakout: hasBaseline && gain >= breakout.gain && gain >= breakout.factor * median(known),
    coldStart: !hasBaseline && gain >= coldStart.gain && isShare(gain, coldStart.percent),
    decline: -change >= decline.loss && isShare(-change, decline.percent),
  };
  return SIGNALS.filter((signal) => fires[signal]);
}

function knownChanges(changeOn: ReadonlyMap<number, number>, day: number): number[] {
  const known: number[] = [];
  for (let earlier = day - BASELINE_DAYS; earlier < day; earlier++) {
    const change = changeOn.get(earlier);
    if (change !== undefined) known.push(change);
  }
  return known;
}

function median(values: number[]): number {
  values.sort((a, b) => a - b);
  const middle = (values.length - 1) / 2;
  return (Number(values[Math.floor(middle)]) + Number(values[Math.ceil(middle)])) / 2;
}
