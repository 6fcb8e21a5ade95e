import type { ReactNode } from 'react';
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  LineChart,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';

export interface Series {
  readonly key: string;
  readonly label: string;
  readonly isBar?: boolean;
}

/** A row is one day. Null is a gap, and is drawn as one. */
export type ChartRow = { readonly date: string } & Readonly<Record<string, string | number | null | undefined>>;

interface ChartProps {
  readonly label: string;
  readonly rows: readonly ChartRow[];
  readonly series: readonly Series[];
  readonly format: (value: number) => string;
  readonly formatTick?: (value: number) => string;
  readonly ticks?: number[];
  /** Starts the axis near the lowest value, for a total whose changes matter more than its size. */
  readonly isZoomed?: boolean;
  readonly height?: number;
  /** Markers to draw over the chart. */
  readonly children?: ReactNode;
}

/** Lines also differ in their dash pattern, not only in colour. */
const DASHES = [undefined, '6 3', '2 3', '10 3 2 3', '12 4'];

export const compact = (value: number): string =>
  value.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });

export function dayLabel(date: string): string {
  return new Date(date).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
}

const getSeriesColor = (index: number): string => `var(--series-${index + 1})`;

export function Chart({
  label,
  rows,
  series,
  format,
  formatTick = format,
  ticks,
  isZoomed,
  height = 220,
  children,
}: ChartProps): ReactNode {
  const axis = { tickLine: false, axisLine: false, tick: { fill: 'var(--muted)', fontSize: 12 } };
  const domain = ticks
    ? [0, ticks.at(-1) ?? 0]
    : [isZoomed ? 'auto' : (least: number): number => Math.min(0, least), 'auto'];
  return (
    <figure className="chart">
      <ResponsiveContainer height={height} initialDimension={{ width: 300, height }}>
        <ComposedChart data={rows} title={label} margin={{ top: 18, right: 12, bottom: 0, left: 0 }}>
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis dataKey="date" tickFormatter={dayLabel} minTickGap={36} {...axis} />
          <YAxis
            tickFormatter={formatTick}
            ticks={ticks}
            domain={domain as never}
            allowDecimals={false}
            width={52}
            {...axis}
          />
          <Tooltip
            isAnimationActive={false}
            cursor={{ stroke: 'var(--line-strong)' }}
            content={({ active, label: date, payload }) =>
              active && payload.length > 0 ? (
                <div className="tooltip">
                  <strong>{dayLabel(String(date))}</strong>
                  {payload.map(({ name, value }) => (
                    <span key={String(name)}>
                      {name}: {format(Number(value))}
                    </span>
                  ))}
                  {(payload[0]?.payload as ChartRow).note}
                </div>
              ) : null
            }
          />
          {series.map(({ key, label: name, isBar }, index) =>
            isBar ? (
              <Bar
                key={key}
                dataKey={key}
                name={name}
                fill={getSeriesColor(index)}
                radius={[2, 2, 0, 0]}
                maxBarSize={22}
                isAnimationActive={false}
              />
            ) : (
              <Line
                key={key}
                dataKey={key}
                name={name}
                stroke={getSeriesColor(index)}
                strokeDasharray={DASHES[index]}
                strokeWidth={2}
                isAnimationActive={false}
                dot={({ cx, cy, index: day }) =>
                  isSingleProcess(rows, key, day) && (
                    <circle key={day} cx={cx} cy={cy} r={3} fill={getSeriesColor(index)} />
                  )
                }
              />
            ),
          )}
          {children}
        </ComposedChart>
      </ResponsiveContainer>
      {series.length > 1 && (
        <figcaption className="legend">
          {series.map(({ key, label: name }, index) => (
            <span key={key}>
              <svg width="24" height="8" aria-hidden>
                <path d="M0 4h24" stroke={getSeriesColor(index)} strokeWidth={2} strokeDasharray={DASHES[index]} />
              </svg>
              {name}
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  );
}

/** A day between two gaps has no line, so it gets a dot. */
function isSingleProcess(rows: readonly ChartRow[], key: string, day: number): boolean {
  const has = (index: number): boolean => typeof rows[index]?.[key] === 'number';
  return has(day) && !has(day - 1) && !has(day + 1);
}

export function Sparkline({ values, label }: { values: readonly (number | null)[]; label: string }): ReactNode {
  if (values.filter((value) => value !== null).length < 2) return <span className="muted">No trend yet</span>;
  return (
    <div role="img" aria-label={label}>
      <LineChart
        width={110}
        height={28}
        data={values.map((value) => ({ value }))}
        accessibilityLayer={false}
        margin={{ top: 2, right: 2, bottom: 2, left: 2 }}
      >
        <YAxis hide domain={['dataMin', 'dataMax']} />
        <Line
          dataKey="value"
          stroke={getSeriesColor(0)}
          strokeWidth={1.5}
          dot={false}
          activeDot={false}
          isAnimationActive={false}
        />
      </LineChart>
    </div>
  );
}
