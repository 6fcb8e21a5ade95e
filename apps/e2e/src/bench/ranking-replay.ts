/** Replays real star counts day by day, to compare the ranking of radars' candidates with simpler ones. */
import type { Momentum } from '@crowsnest/contracts';
import { computeMomentum } from '@crowsnest/momentum';
import { readSettings } from '@crowsnest/settings';
import { DAY_MS } from '@crowsnest/utils';
import { parse } from 'csv-parse/sync';
import { groupBy, intersection, mapValues, meanBy, orderBy, range } from 'es-toolkit';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

interface Reading {
  readonly day: number;
  readonly stars: number;
}

/** What is known about a repository on one day, and its gain in the next week. */
interface Candidate {
  readonly stars: number;
  readonly momentum: Momentum | null;
  readonly nextGain?: number;
}

export interface MonthOfReplay {
  readonly month: string;
  readonly days: number;
  /** For each ranking, the share of the next week's biggest relative gainers that it had on the radar. */
  readonly shares: Readonly<Record<string, number>>;
}

const RADAR_SIZE = 25;
const { thresholds } = readSettings({}).momentum;

const getWeeklyGain = ({ momentum }: Candidate): number => (momentum ? (7 * momentum.gain) / momentum.days : 0);

const RANKINGS: Readonly<Record<string, (candidate: Candidate) => number>> = {
  momentum: ({ momentum }) => momentum?.score ?? 0,
  size: ({ stars }) => stars,
  "last week's gain": getWeeklyGain,
  "last week's relative gain": (candidate) => getWeeklyGain(candidate) / Math.max(1, candidate.stars),
};

/** A day counts if the file has a week before it, and has the day a week later in the same month. */
export function replayRankings(path: string): MonthOfReplay[] {
  const series = readSeries(path);
  const known = new Set(series.flatMap((readings) => readings.map(({ day }) => day)));
  const toMonth = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 7);
  const days = range(Math.min(...known) + 7, Math.max(...known)).filter(
    (day) => known.has(day) && known.has(day + 7) && toMonth(day) === toMonth(day + 7),
  );
  return Object.entries(groupBy(days, toMonth)).map(([month, daysOfMonth]) => {
    const results = daysOfMonth.map((day) => replayDay(series, day));
    return {
      month,
      days: results.length,
      shares: mapValues(RANKINGS, (_, name) => meanBy(results, (shares) => Number(shares[name]))),
    };
  });
}

function replayDay(series: readonly (readonly Reading[])[], today: number): Record<string, number> {
  const candidates = series.flatMap((readings): Candidate[] => {
    const past = readings.filter(({ day }) => day <= today);
    const last = past.at(-1);
    if (last?.day !== today) return [];
    const next = readings.find(({ day }) => day === today + 7);
    return [
      { stars: last.stars, momentum: computeMomentum(past, thresholds), nextGain: next && next.stars - last.stars },
    ];
  });
  const getTop = (score: (candidate: Candidate) => number): Candidate[] =>
    orderBy(candidates, [score], ['desc']).slice(0, RADAR_SIZE);
  const gainers = getTop(({ stars, nextGain = 0 }) => nextGain / Math.max(1, stars));
  return mapValues(RANKINGS, (score) => intersection(getTop(score), gainers).length / RADAR_SIZE);
}

/** The file has the columns `date`, `repo` and `stars`. */
function readSeries(path: string): Reading[][] {
  const bytes = readFileSync(path);
  const rows = parse<Record<'date' | 'repo' | 'stars', string>>(path.endsWith('.gz') ? gunzipSync(bytes) : bytes, {
    columns: true,
  });
  return Object.values(groupBy(rows, ({ repo }) => repo.toLowerCase())).map((own) =>
    orderBy(
      own.map(({ date, stars }) => ({ day: Date.parse(date) / DAY_MS, stars: Number(stars) })),
      ['day'],
      ['asc'],
    ),
  );
}
