import { truncate, type StarChartQuery } from '@crowsnest/contracts';
import { scaleLinear, scaleLog, scaleUtc } from 'd3-scale';
import { xml, type Xml } from '../common/xml';
import { startOfDay, toDayNumber } from '../domain/days';
import type { StarReading } from '../domain/signals';

export interface ChartLine {
  readonly name: string;
  /** The day number of the repository's creation, if it is known. */
  readonly createdDay?: number;
  /** Sorted by day. */
  readonly readings: readonly StarReading[];
}

interface Axis {
  readonly toPixel: (value: number) => number;
  readonly ticks: readonly { readonly value: number; readonly label: string }[];
}

const THEMES = {
  light: {
    background: '#ffffff',
    text: '#1f2328',
    muted: '#59636e',
    grid: '#d1d9e0',
    lines: ['#0969da', '#bc4c00', '#1a7f37', '#8250df', '#bf3989'],
  },
  dark: {
    background: '#0d1117',
    text: '#f0f6fc',
    muted: '#9198a1',
    grid: '#3d444d',
    lines: ['#4493f8', '#f0883e', '#3fb950', '#ab7df8', '#f778ba'],
  },
};
/** Lines also differ in their dash pattern, not only in colour. */
const DASHES = ['none', '7 3', '2 3', '10 3 2 3', '14 5'];

const WIDTH = 800;
const PLOT = { left: 72, right: WIDTH - 32, top: 48, bottom: 360 };
const LEGEND_TOP = PLOT.bottom + 48;
const LEGEND_ROW_HEIGHT = 20;
const MAX_NAME_CHARACTERS = 70;
const TICK_COUNT = 6;
const YEAR_DAYS = 365.25;

/** Draws star counts over time as a standalone SVG image, which has no script and loads nothing. */
export function renderChart(
  all: readonly ChartLine[],
  { theme, scale, align, days }: StarChartQuery,
  today: number,
): string {
  const colors = THEMES[theme ?? 'light'];
  const isByAge = align === 'age';
  const lines = all.map(({ name, createdDay = Infinity, readings }) => {
    const origin = isByAge ? Math.min(createdDay, readings[0]?.day ?? 0) : 0;
    const points = readings
      .map(({ day, stars }) => ({ day: day - origin, stars }))
      .filter(({ day }) => days === undefined || (isByAge ? day <= days : day >= today - days));
    return { name, points, latest: readings.at(-1) };
  });
  const points = lines.flatMap((line) => line.points);
  const height = LEGEND_TOP + LEGEND_ROW_HEIGHT * lines.length;
  const title = isByAge ? 'Stars by age' : 'Star history';
  const legend = lines.map(({ name, latest }, index) => {
    const y = LEGEND_TOP + LEGEND_ROW_HEIGHT * index;
    const count = latest ? `${latest.stars.toLocaleString('en')} on ${formatDate(latest.day)}` : 'no count yet';
    return xml`<path d="M${PLOT.left} ${y - 4}h28" ${getStroke(colors.lines, index)}/>
<text x="${PLOT.left + 36}" y="${y}" fill="${colors.text}">${truncate(name, MAX_NAME_CHARACTERS)} <tspan fill="${colors.muted}">${count}</tspan></text>`;
  });

  let plot = xml`<text x="${WIDTH / 2}" y="${(PLOT.top + PLOT.bottom) / 2}" text-anchor="middle">${lines.length > 0 ? 'No star counts in this period' : 'No public repository to show'}</text>`;
  if (points.length > 0) {
    const x = (isByAge ? createAgeAxis : createDateAxis)(getExtent(points.map(({ day }) => day)));
    const [min, max] = getExtent(points.map(({ stars }) => stars));
    const y =
      scale === 'log' ? createLogAxis(min, max) : createLinearAxis(days === undefined || isByAge ? 0 : min, max);
    const paths = lines.map((line, index) => {
      const pixels = line.points.map(({ day, stars }) => [x.toPixel(day).toFixed(1), y.toPixel(stars).toFixed(1)]);
      const [endX = '', endY = ''] = pixels.at(-1) ?? [];
      return pixels.length === 0
        ? xml``
        : xml`<polyline points="${pixels.join(' ')}" fill="none" stroke-linejoin="round" ${getStroke(colors.lines, index)}/>
<circle cx="${endX}" cy="${endY}" r="3" fill="${String(colors.lines[index])}"/>`;
    });
    plot = xml`${renderAxes(x, y, colors.grid)}\n${paths}`;
  }
  return xml`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="${colors.muted}">
<title>${[title, lines.map(({ name }) => name).join(', ')].filter(Boolean).join(': ')}</title>
<rect width="100%" height="100%" rx="6" fill="${colors.background}"/>
<text x="${PLOT.left}" y="28" font-size="16" font-weight="600" fill="${colors.text}">${title}${scale === 'log' ? ' (log scale)' : ''}</text>
${plot}
${legend}
</svg>
`.text;
}

function renderAxes(x: Axis, y: Axis, gridColor: string): Xml[] {
  return [
    ...y.ticks.map(({ value, label }) => {
      const top = Math.round(y.toPixel(value));
      return xml`<path d="M${PLOT.left} ${top}H${PLOT.right}" stroke="${gridColor}"/><text x="${PLOT.left - 8}" y="${top + 4}" text-anchor="end">${label}</text>`;
    }),
    ...x.ticks.map(
      ({ value, label }) =>
        xml`<text x="${Math.round(x.toPixel(value))}" y="${PLOT.bottom + 20}" text-anchor="middle">${label}</text>`,
    ),
  ];
}

function getStroke(colors: readonly string[], index: number): Xml {
  return xml`stroke="${String(colors[index])}" stroke-width="2" stroke-dasharray="${String(DASHES[index])}"`;
}

function getExtent(values: readonly number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function createDateAxis([first, last]: [number, number]): Axis {
  // A shorter axis would get ticks within a day.
  const scale = scaleUtc([startOfDay(Math.min(first, last - TICK_COUNT)), startOfDay(last)], [PLOT.left, PLOT.right]);
  const dates = scale.ticks(TICK_COUNT);
  const areMonths = dates.every((date) => date.getUTCDate() === 1);
  const areYears = areMonths && dates.every((date) => date.getUTCMonth() === 0);
  const parts: Intl.DateTimeFormatOptions = areMonths
    ? { month: areYears ? undefined : 'short', year: 'numeric' }
    : { month: 'short', day: 'numeric' };
  return {
    toPixel: (day) => scale(startOfDay(day)),
    ticks: dates.map((date) => ({
      value: toDayNumber(date),
      label: date.toLocaleDateString('en', { ...parts, timeZone: 'UTC' }),
    })),
  };
}

function createAgeAxis([, oldest]: [number, number]): Axis {
  const [unit, unitDays] =
    oldest >= 3 * YEAR_DAYS ? ['year', YEAR_DAYS] : oldest >= YEAR_DAYS / 2 ? ['month', YEAR_DAYS / 12] : ['day', 1];
  const scale = scaleLinear([0, Math.max(1, oldest / unitDays)], [PLOT.left, PLOT.right]);
  return {
    toPixel: (day) => scale(day / unitDays),
    ticks: scale
      .ticks(TICK_COUNT)
      .filter(Number.isInteger)
      .map((count) => ({
        value: count * unitDays,
        label: count.toLocaleString('en', { style: 'unit', unit, unitDisplay: 'long' }),
      })),
  };
}

function createLinearAxis(min: number, max: number): Axis {
  const scale = scaleLinear([min, Math.max(max, min + 1)], [PLOT.bottom, PLOT.top]).nice(TICK_COUNT);
  return { toPixel: scale, ticks: scale.ticks(TICK_COUNT).filter(Number.isInteger).map(toCountTick) };
}

/** A count of 0 is drawn as 1. */
function createLogAxis(min: number, max: number): Axis {
  const scale = scaleLog([Math.max(1, min), Math.max(1, min, max) + 1], [PLOT.bottom, PLOT.top])
    .nice()
    .clamp(true);
  return {
    toPixel: scale,
    ticks: scale
      .ticks()
      .filter((value) => /^10*$/.test(String(value)))
      .map(toCountTick),
  };
}

function toCountTick(value: number): Axis['ticks'][number] {
  return { value, label: value.toLocaleString('en') };
}

function formatDate(day: number): string {
  return startOfDay(day).toISOString().slice(0, 10);
}
