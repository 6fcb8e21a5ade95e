import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { Chart } from '../ui/charts';
import { StatGrid } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { duration, formatNumber } from '../ui/text';
import { listDays, toDate } from './days';

export function IssueMetrics({ githubRepoId }: { githubRepoId: string }): ReactNode {
  const series = useAll('/api/v1/repositories/:githubRepoId/issues', { params: { githubRepoId } });
  return (
    <QueryView query={series} empty={<Empty title="No issue statistics yet" />}>
      {(metrics) => {
        const { openCount = 0, closedCount = 0, velocity = 0, avgCloseTime = null } = metrics.at(-1) ?? {};
        const open = new Map(metrics.map((metric) => [toDate(metric.recordedAt), metric.openCount]));
        const rows = listDays(metrics.map(({ recordedAt }) => recordedAt)).map((date) => ({
          date,
          open: open.get(date) ?? null,
        }));
        return (
          <div className="stack">
            <StatGrid
              items={[
                ['Open', formatNumber(openCount)],
                ['Closed', formatNumber(closedCount)],
                ['Closed a day', velocity.toFixed(1), 'over the last 7 days'],
                [
                  'Time to close',
                  avgCloseTime === null ? '–' : duration(Math.round(3_600 * avgCloseTime)),
                  'on average, for those issues',
                ],
              ]}
            />
            {rows.length > 1 ? (
              <Chart
                label="Open issues"
                rows={rows}
                series={[{ key: 'open', label: 'Open' }]}
                format={formatNumber}
                isZoomed
                height={160}
              />
            ) : (
              <p className="hint">A trend will show from the second day.</p>
            )}
          </div>
        );
      }}
    </QueryView>
  );
}
