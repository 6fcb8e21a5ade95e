import type { ComparedStatistics, Period, RunStatistics, Stats } from '@crowsnest/contracts';
import { flakeKeySchema, parseStored, type Tallies, type Tally } from '@crowsnest/entities';
import { listDates, type ComparedPeriods } from './period';
import { addTally, EMPTY_TALLY, getTopCounts, roundDuration } from './tally';

/** The length of the lists of the flakiest workflows and of the tickets that have been red longest. */
export const MAX_LISTED = 10;

export function comparePeriods(
  { period, previous }: ComparedPeriods,
  tallies: Tallies,
): Omit<ComparedStatistics, 'redCount'> {
  return {
    ...summarizeTally(sumPeriod(period, tallies)),
    previous: previous ? { ...previous, ...summarizeTally(sumPeriod(previous, tallies)) } : null,
  };
}

export function summarizeDays(period: Period, tallies: Tallies): Pick<Stats, 'episodesPerDay' | 'daily' | 'flakiest'> {
  const dates = listDates(period);
  const total = sumPeriod(period, tallies);
  return {
    episodesPerDay: total.episodes / dates.length,
    daily: dates.map((date) => ({ date, ...summarizeTally(tallies[date] ?? EMPTY_TALLY) })),
    flakiest: getTopCounts(total.flakes ?? {}, MAX_LISTED)
      .filter(([, flakes]) => flakes > 0)
      .map(([key, flakes]) => {
        const [repo, source, workflowName] = parseStored(flakeKeySchema, key);
        return { repo, source, workflowName, flakes };
      }),
  };
}

function sumPeriod(period: Period, tallies: Tallies): Tally {
  return listDates(period).reduce((sum, date) => addTally(sum, tallies[date] ?? {}), EMPTY_TALLY);
}

function summarizeTally({ runs, failures, episodes, recoveries = {} }: Tally): RunStatistics {
  const sorted = Object.entries(recoveries)
    // Format 1 rounded to three significant digits, which made 3 days look like 2 days and 23 hours.
    .map(([seconds, times]) => ({ seconds: roundDuration(Number(seconds)), times }))
    .filter(({ times }) => times > 0)
    .sort((a, b) => a.seconds - b.seconds);
  const count = sorted.reduce((sum, { times }) => sum + times, 0);
  const valueAt = (index: number): number => {
    let passed = 0;
    return sorted.find(({ times }) => (passed += times) > index)?.seconds ?? 0;
  };
  // Interpolates linearly between the two nearest values, as spreadsheets do.
  const quantile = (fraction: number): number | null => {
    const index = fraction * (count - 1);
    const low = valueAt(Math.floor(index));
    const high = valueAt(Math.ceil(index));
    return count > 0 ? Math.round(low + (high - low) * (index % 1)) : null;
  };
  return {
    runs,
    failures,
    failureRate: runs > 0 ? failures / runs : null,
    episodes,
    timeToRecovery: { count, medianSeconds: quantile(0.5), p90Seconds: quantile(0.9) },
  };
}
