import type { Figures, Stats } from '@crowsnest/contracts';
import { addTally, emptyTally, topOf, type Tallies, type Tally } from './tally';

export const MAX_LISTED = 10;

export function figuresOver(
  dates: readonly string[],
  tallies: Tallies,
): Omit<Stats, 'days' | 'repo' | 'team' | 'longestRed'> {
  const total = dates.reduce((sum, date) => addTally(sum, tallies[date] ?? {}), emptyTally());
  return {
    ...figuresOf(total),
    episodesPerDay: total.episodes / dates.length,
    daily: dates.map((date) => ({ date, ...figuresOf(tallies[date] ?? emptyTally()) })),
    flakiest: topOf(total.flakes ?? {}, MAX_LISTED).map(([key, flakes]) => {
      const [repo, source, workflowName] = JSON.parse(key) as [string, string, string | null];
      return { repo, source, workflowName, flakes };
    }),
  };
}

function figuresOf({ runs, failures, episodes, recoveries = {} }: Tally): Figures {
  const sorted = Object.entries(recoveries)
    .map(([seconds, times]) => ({ seconds: Number(seconds), times }))
    .sort((a, b) => a.seconds - b.seconds);
  const count = sorted.reduce((sum, { times }) => sum + times, 0);
  const valueAt = (place: number): number => {
    let passed = 0;
    return sorted.find(({ times }) => (passed += times) > place)?.seconds ?? 0;
  };
  // Between the two nearest values, as spreadsheets do.
  const quantile = (share: number): number | null => {
    const place = share * (count - 1);
    const [low, high] = [valueAt(Math.floor(place)), valueAt(Math.ceil(place))];
    return count > 0 ? Math.round(low + (high - low) * (place % 1)) : null;
  };
  return {
    runs,
    failures,
    failureRate: runs > 0 ? failures / runs : null,
    episodes,
    timeToRecovery: { count, medianSeconds: quantile(0.5), p90Seconds: quantile(0.9) },
  };
}
