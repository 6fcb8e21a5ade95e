import type { RunStatistics, Stats, TeamStats } from '@crowsnest/contracts';
import { stringify } from 'csv-stringify/sync';

type Row = Record<string, string | number | null | undefined>;

const STATISTIC_COLUMNS: Readonly<Record<string, (statistics: RunStatistics) => number | null>> = {
  runs: ({ runs }) => runs,
  failures: ({ failures }) => failures,
  failure_rate: ({ failureRate }) => failureRate,
  episodes: ({ episodes }) => episodes,
  recoveries: ({ timeToRecovery }) => timeToRecovery.count,
  median_recovery_seconds: ({ timeToRecovery }) => timeToRecovery.medianSeconds,
  p90_recovery_seconds: ({ timeToRecovery }) => timeToRecovery.p90Seconds,
};

export function toDailyCsv({ daily }: Stats): string {
  return toCsv(
    ['date', ...Object.keys(STATISTIC_COLUMNS)],
    daily.map((day) => ({ date: day.date, ...toCells(day) })),
  );
}

export function toTeamCsv({ from, to, items }: TeamStats): string {
  const columns = Object.keys(STATISTIC_COLUMNS);
  return toCsv(
    ['team', 'from', 'to', ...columns, 'red_now', ...columns.map((name) => `previous_${name}`)],
    items.map((item) => ({
      team: item.team,
      from,
      to,
      ...toCells(item),
      red_now: item.redCount,
      ...(item.previous && toCells(item.previous, 'previous_')),
    })),
  );
}

function toCells(statistics: RunStatistics, prefix = ''): Row {
  return Object.fromEntries(Object.entries(STATISTIC_COLUMNS).map(([name, read]) => [prefix + name, read(statistics)]));
}

/** Excel needs the byte order mark to read the file as UTF-8. */
function toCsv(columns: string[], rows: Row[]): string {
  return stringify(rows, { columns, header: true, bom: true, escape_formulas: true });
}
