import { describeProgress } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useList } from '../api/queries';
import { Page } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { StateIcon } from '../ui/state';
import { Table } from '../ui/table';
import { pluralize, Time } from '../ui/text';
import { getCauseTone, listTeams } from './cause-text';

const MAX_TEAMS = 3;

export default function CausesPage(): ReactNode {
  const causes = useList('/api/v1/causes', { refetchIntervalMs: 30_000 });
  return (
    <Page
      title="Causes"
      back={{ label: 'Tickets', to: '/' }}
      subtitle={causes.total ? pluralize(causes.total, 'cause') : undefined}
    >
      <QueryView
        query={causes}
        empty={<Empty title="No causes yet">A cause opens when several repositories fail for the same reason.</Empty>}
      >
        {(rows) => (
          <div className="panel">
            <Table
              label="Causes"
              rows={rows}
              getKey={({ id }) => id}
              columns={[
                {
                  label: 'Cause',
                  cell: (cause) => (
                    <span className="cause-title">
                      <StateIcon tone={getCauseTone(cause)} label={cause.status === 'open' ? 'Open' : 'Over'} />
                      <Link href={`/causes/${cause.id}`}>{cause.title}</Link>
                    </span>
                  ),
                },
                { label: 'Repositories', cell: describeProgress },
                { label: 'Teams', cell: (cause) => listTeams(cause, MAX_TEAMS) },
                { label: 'Began', cell: ({ firstFailure }) => <Time at={firstFailure.at} /> },
                { label: 'Ended', cell: ({ closedAt }) => (closedAt ? <Time at={closedAt} /> : 'Not yet') },
              ]}
            />
          </div>
        )}
      </QueryView>
    </Page>
  );
}
