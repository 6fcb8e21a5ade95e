import type { Release, StarMetric } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { ReferenceDot, ReferenceLine } from 'recharts';
import { Chart, compact, type ChartRow } from '../ui/charts';
import { Panel } from '../ui/page';
import { formatNumber, signed } from '../ui/text';
import { listDays, toDate } from './days';
import { getSignalLabels } from './signals';

export interface History {
  readonly name: string;
  readonly metrics: readonly StarMetric[];
}

/** More labels than this would run into each other. */
const MAX_LABELLED = 6;

/** Signals and releases are shown for the first history only. */
export function StarCharts({
  histories,
  releases,
}: {
  histories: readonly History[];
  releases: readonly Release[];
}): ReactNode {
  const dates = listDays(histories.flatMap(({ metrics }) => metrics.map(({ recordedAt }) => recordedAt)));
  const byDate = histories.map(({ metrics }) => new Map(metrics.map((metric) => [toDate(metric.recordedAt), metric])));
  const released = new Map(
    releases
      .map(({ publishedAt, tagName }) => [toDate(publishedAt), tagName] as const)
      .filter(([date]) => dates.includes(date)),
  );
  const signalled = (histories[0]?.metrics ?? []).filter((metric) => getSignalLabels(metric).length > 0);
  const getNote = (date: string): string => {
    const metric = byDate[0]?.get(date);
    return [...(metric ? getSignalLabels(metric) : []), released.get(date)].filter(Boolean).join(' · ');
  };
  const toRows = (field: 'starCount' | 'dailyChange'): ChartRow[] =>
    dates.map((date) => ({
      date,
      note: getNote(date),
      ...Object.fromEntries(byDate.map((metrics, index) => [`of${index}`, metrics.get(date)?.[field] ?? null])),
    }));
  const series = histories.map(({ name }, index) => ({ key: `of${index}`, label: name }));

  const marks = (field: 'starCount' | 'dailyChange'): ReactNode => (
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
      {signalled.map((metric) => (
        <ReferenceDot
          key={metric.recordedAt}
          x={toDate(metric.recordedAt)}
          y={metric[field] ?? 0}
          r={4.5}
          fill="var(--mark)"
          stroke="var(--surface)"
          strokeWidth={1.5}
        />
      ))}
    </>
  );
  const key = (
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
  return (
    <>
      <Panel title="Stars" actions={key}>
        <Chart
          label="Stars in total"
          rows={toRows('starCount')}
          series={series}
          format={formatNumber}
          formatTick={compact}
          isZoomed
          height={280}
        >
          {marks('starCount')}
        </Chart>
      </Panel>
      <Panel title="Stars a day">
        <Chart
          label="Stars a day"
          rows={toRows('dailyChange')}
          series={series.map((each) => ({ ...each, isBar: series.length === 1 }))}
          format={(value) => signed(Math.round(value))}
          formatTick={compact}
          height={180}
        >
          {marks('dailyChange')}
        </Chart>
      </Panel>
    </>
  );
}
