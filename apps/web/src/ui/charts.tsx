import { maxBy, minBy, range } from 'es-toolkit';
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

/** A row is usually one day. Null is a gap. */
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
  /** For values of 1 or more. */
  readonly isLog?: boolean;
  /** Draws lines across gaps, for values that are not expected in every row. */
  readonly connectsGaps?: boolean;
  readonly formatDate?: (date: string) => string;
  readonly height?: number;
  /** Markers to draw over the chart. */
  readonly children?: ReactNode;
}

/** Lines also differ in their dash pattern, not only in colour. */
const DASHES = [undefined, '6 3', '2 3', '10 3 2 3', '12 4'];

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
  isLog,
  connectsGaps,
  formatDate = dayLabel,
  height = 220,
  children,
}: ChartProps): ReactNode {
  const axis = { tickLine: false, axisLine: false, tick: { fill: 'var(--muted)', fontSize: 12 } };
  const fixedTicks = isLog ? getPowersOfTen(rows, series) : ticks;
  const domain = fixedTicks
    ? [isLog ? fixedTicks[0] : 0, fixedTicks.at(-1) ?? 0]
    : [isZoomed ? 'auto' : (least: number): number => Math.min(0, least), 'auto'];
  return (
    <figure className="chart">
      <ResponsiveContainer height={height} initialDimension={{ width: 300, height }}>
        <ComposedChart data={rows} title={label} margin={{ top: 18, right: 12, bottom: 0, left: 0 }}>
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis dataKey="date" tickFormatter={formatDate} minTickGap={36} {...axis} />
          <YAxis
            tickFormatter={formatTick}
            ticks={fixedTicks}
            scale={isLog ? 'log' : 'auto'}
            domain={domain as never}
            allowDecimals={false}
            width={64}
            {...axis}
          />
          <Tooltip
            isAnimationActive={false}
            cursor={{ stroke: 'var(--line-strong)' }}
            content={({ active, label: date, payload }) =>
              active && payload.length > 0 ? (
                <div className="tooltip">
                  <strong>{formatDate(String(date))}</strong>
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
                connectNulls={connectsGaps}
                isAnimationActive={false}
                dot={({ cx, cy, index: day }) =>
                  isIsolated(rows, key, day) && <circle key={day} cx={cx} cy={cy} r={3} fill={getSeriesColor(index)} />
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

/** The powers of ten that enclose all values. */
function getPowersOfTen(rows: readonly ChartRow[], series: readonly Series[]): number[] {
  const exponents = rows
    .flatMap((row) => series.map(({ key }) => row[key]))
    .flatMap((value) => (typeof value === 'number' ? Math.log10(value) : []));
  const first = Math.floor(minBy(exponents, Number) ?? 0);
  const last = Math.max(first + 1, Math.ceil(maxBy(exponents, Number) ?? 0));
  return range(first, last + 1).map((exponent) => 10 ** exponent);
}

/** A value between two gaps gets a dot. */
function isIsolated(rows: readonly ChartRow[], key: string, day: number): boolean {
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
          connectNulls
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
