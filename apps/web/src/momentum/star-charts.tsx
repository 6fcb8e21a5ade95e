import type { Release } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { ReferenceDot, ReferenceLine } from 'recharts';
import { Chart, dayLabel, type ChartRow } from '../ui/charts';
import { Panel } from '../ui/page';
import { Empty } from '../ui/query-states';
import { formatNumber, pluralize, signed, useNow } from '../ui/text';
import { DAY_MS, fullDayLabel, toDate } from './days';
import { getSignalLabels } from './signals';
import { toStarRows, type History, type View } from './star-rows';

interface StarChartsProps {
  readonly histories: readonly History[];
  readonly releases: readonly Release[];
  readonly view: View;
}

/** More labels than this would run into each other. */
const MAX_LABELLED = 6;
const YEAR_DAYS = 365.25;

const LEGEND = (
  <span className="legend">
    <span>
      <i className="key-dot" />
      Signal
    </span>
    <span>
      <i className="key-rule" />
      Release
    </span>
  </span>
);

/** Signals and releases are marked for the first history only, and only if the rows are dates. */
export function StarCharts({ histories, releases, view }: StarChartsProps): ReactNode {
  const { isWeekly, totals, gains } = toStarRows(histories, view, useNow());
  if (totals.length === 0) return <NoCounts histories={histories} view={view} />;

  const hasMarks = !isWeekly && !view.isByAge;
  const dates = new Set(hasMarks ? totals.map(({ date }) => date) : []);
  const released = new Map(
    releases
      .map(({ publishedAt, tagName }) => [toDate(publishedAt), tagName] as const)
      .filter(([date]) => dates.has(date)),
  );
  const signalled = new Map(
    (histories[0]?.daily ?? [])
      .map((metric) => [toDate(metric.recordedAt), getSignalLabels(metric)] as const)
      .filter(([date, labels]) => dates.has(date) && labels.length > 0),
  );
  const withNotes = (rows: readonly ChartRow[]): ChartRow[] =>
    rows.map((row) => ({
      ...row,
      note: [...(signalled.get(row.date) ?? []), released.get(row.date)].filter(Boolean).join(' · '),
    }));
  const marks = (rows: readonly ChartRow[]): ReactNode => (
    <>
      {[...released].map(([date, tag]) => (
        <ReferenceLine
          key={date}
          x={date}
          stroke="var(--muted)"
          strokeDasharray="2 4"
          label={
            released.size <= MAX_LABELLED
              ? { value: tag.slice(0, 12), position: 'top', fill: 'var(--muted)', fontSize: 11 }
              : undefined
          }
        />
      ))}
      {rows
        .filter(({ date, of0 }) => signalled.has(date) && of0 !== null)
        .map(({ date, of0 }) => (
          <ReferenceDot
            key={date}
            x={date}
            y={Number(of0)}
            r={4.5}
            fill="var(--mark)"
            stroke="var(--surface)"
            strokeWidth={1.5}
          />
        ))}
    </>
  );

  const series = histories.map(({ repository }, index) => ({ key: `of${index}`, label: repository.fullName }));
  const isSparse = (key: string): boolean =>
    !totals.some((row, index) => row[key] !== null && typeof totals[index + 1]?.[key] === 'number');
  const shared = {
    formatTick: formatNumber,
    formatDate: getDateFormat(totals, view.isByAge),
    connectsGaps:
      isWeekly || series.some(({ key }) => isSparse(key) && totals.filter((row) => row[key] !== null).length > 1),
  };
  const gainsLabel = isWeekly ? 'Stars a week' : 'Stars a day';
  return (
    <>
      <Panel title="Stars" actions={hasMarks && LEGEND}>
        <Chart
          label="Stars in total"
          rows={withNotes(totals)}
          series={series}
          format={formatNumber}
          isZoomed
          isLog={view.isLog}
          height={280}
          {...shared}
        >
          {marks(totals)}
        </Chart>
      </Panel>
      <Panel title={gainsLabel}>
        <Chart
          label={gainsLabel}
          rows={withNotes(gains)}
          series={series.map((each) => ({ ...each, isBar: series.length === 1 && gains.length <= 120 }))}
          format={(value) => signed(Math.round(value))}
          height={180}
          {...shared}
        >
          {marks(gains)}
        </Chart>
      </Panel>
    </>
  );
}

function NoCounts({ histories, view }: Omit<StarChartsProps, 'releases'>): ReactNode {
  const latest = histories[0]?.weekly.at(-1)?.recordedAt;
  return (
    <Panel title="Stars">
      {latest ? (
        <Empty title={`No star counts in the ${view.isByAge ? 'first' : 'last'} ${view.days} days`}>
          The latest is from {fullDayLabel(latest)}. Choose a longer period to see it.
        </Empty>
      ) : (
        <Empty title="No star count has been read yet" />
      )}
    </Panel>
  );
}

function getDateFormat(rows: readonly ChartRow[], isByAge: boolean): (date: string) => string {
  const first = rows[0]?.date ?? '';
  const last = rows.at(-1)?.date ?? '';
  if (!isByAge) return Date.parse(first) < Date.now() - 180 * DAY_MS ? fullDayLabel : dayLabel;
  return Number(last) - Number(first) < 3 * YEAR_DAYS
    ? (days) => pluralize(Number(days), 'day')
    : (days) => `${(Number(days) / YEAR_DAYS).toFixed(1)} years`;
}
