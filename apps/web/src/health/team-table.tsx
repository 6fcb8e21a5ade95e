import { describeFailureRateChange, describePercentage, describeRecoveryChange } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../api/client';
import { useGet } from '../api/queries';
import { Panel } from '../ui/page';
import { QueryView } from '../ui/query-states';
import { Table, type Sort } from '../ui/table';
import { duration, formatNumber } from '../ui/text';
import { CsvLink, type StatsParameters } from './csv-link';

export function TeamTable({ period }: { period: StatsParameters }): ReactNode {
  const stats = useGet('/api/v1/stats/teams', { query: period, refetchIntervalMs: 60_000 });
  const [sort, setSort] = useState<Sort>();
  if (stats.data?.items.every(({ team }) => team === null)) return null;
  const csv = <CsvLink path="/api/v1/stats/teams" query={period} label="Download the teams as CSV" />;
  return (
    <Panel title="By team" note="Compared with the period before" actions={csv} isFlush>
      <QueryView query={stats}>
        {({ items }) => (
          <Table
            label="Teams"
            rows={items}
            getKey={({ team }) => team ?? ''}
            sort={sort}
            onSort={setSort}
            columns={[
              {
                label: 'Team',
                order: ({ team }) => team?.toLowerCase() ?? null,
                cell: ({ team }) =>
                  team ? <Link href={withQuery('/health', { ...period, team })}>{team}</Link> : 'No team',
              },
              {
                label: 'Median recovery',
                kind: 'number',
                order: ({ timeToRecovery }) => timeToRecovery.medianSeconds,
                cell: (item) => (
                  <Figure
                    value={item.timeToRecovery.medianSeconds}
                    format={duration}
                    change={describeRecoveryChange(item)}
                  />
                ),
              },
              {
                label: 'Failure rate',
                kind: 'number',
                order: ({ failureRate }) => failureRate,
                cell: (item) => (
                  <Figure
                    value={item.failureRate}
                    format={describePercentage}
                    change={describeFailureRateChange(item)}
                  />
                ),
              },
              { label: 'Runs', kind: 'number', order: ({ runs }) => runs, cell: ({ runs }) => formatNumber(runs) },
              {
                label: 'Red now',
                kind: 'number',
                order: ({ redCount }) => redCount,
                cell: ({ redCount }) => formatNumber(redCount),
              },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}

interface FigureProps {
  readonly value: number | null;
  readonly format: (value: number) => string;
  readonly change: string | undefined;
}

function Figure({ value, format, change }: FigureProps): ReactNode {
  if (value === null) return <span className="muted">No data</span>;
  return (
    <div>
      {format(value)}
      <p className="muted">{change}</p>
    </div>
  );
}
