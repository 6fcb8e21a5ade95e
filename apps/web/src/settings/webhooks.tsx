import { getWorkflowLabel, type Delivery } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { getRepoPath } from '../api/fleet';
import { useList } from '../api/queries';
import { WebhookSetup } from '../start/webhook-setup';
import { SelectFilter, useUrlState } from '../ui/filters';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { SearchBox } from '../ui/search-box';
import { State, type Tone } from '../ui/state';
import { Table } from '../ui/table';
import { ExternalLink, Time } from '../ui/text';

const OUTCOMES: Readonly<Record<Delivery['outcome'], [Tone, string]>> = {
  accepted: ['good', 'Accepted'],
  ignored: ['plain', 'Ignored'],
  refused: ['bad', 'Refused'],
};

export function Webhooks(): ReactNode {
  const [get] = useUrlState();
  const outcome = get('outcome');
  const search = get('repo')?.toLowerCase();
  // The API has no filter for a part of a name or for the policy's verdict, and lists only 500 deliveries.
  const deliveries = useList('/api/v1/deliveries', {
    isWanted: (delivery) =>
      (!outcome || getOutcome(delivery) === outcome) &&
      (!search || delivery.repos.some((repo) => repo.toLowerCase().includes(search))),
    atLeast: 20,
    refetchIntervalMs: 5_000,
  });
  const filter = (
    <>
      <SearchBox name="repo" label="Repository" />
      <SelectFilter
        name="outcome"
        label="Outcome"
        options={[['', 'Any outcome'], ...Object.entries(OUTCOMES).map(([value, [, text]]) => [value, text] as const)]}
      />
    </>
  );
  return (
    <>
      <Panel title="Add a webhook">
        <WebhookSetup />
      </Panel>
      <Panel title="Recent deliveries" note="The outcomes of the last 500 deliveries" actions={filter} isFlush>
        <QueryView query={deliveries} empty={<Empty title="No matching deliveries" />}>
          {(rows) => (
            <Table
              label="Recent deliveries"
              rows={rows}
              getKey={({ id }) => id}
              columns={[
                {
                  label: 'Repository',
                  cell: ({ repos: [repo, ...others], outcome: received, reason }) => (
                    <div>
                      <strong>
                        {repo && received === 'accepted' ? (
                          <Link href={getRepoPath(repo)}>{repo}</Link>
                        ) : (
                          (repo ?? 'No repository')
                        )}
                        {others.length > 0 && ' and others'}
                      </strong>
                      <p className="muted">{reason}</p>
                    </div>
                  ),
                },
                { label: 'Workflow', kind: 'wide', cell: (delivery) => <Run delivery={delivery} /> },
                { label: 'Outcome', cell: (delivery) => <Outcome delivery={delivery} /> },
                { label: 'Via', cell: ({ via }) => via },
                { label: 'Received', cell: ({ receivedAt }) => <Time at={receivedAt} /> },
              ]}
            />
          )}
        </QueryView>
      </Panel>
    </>
  );
}

function getOutcome({ outcome, isIgnoredByPolicy }: Delivery): Delivery['outcome'] {
  return isIgnoredByPolicy ? 'ignored' : outcome;
}

function Outcome({ delivery }: { delivery: Delivery }): ReactNode {
  const [tone, text] = OUTCOMES[getOutcome(delivery)];
  return <State tone={tone}>{delivery.isIgnoredByPolicy ? 'Ignored by the policy' : text}</State>;
}

function Run({ delivery: { status, workflowName, workflowId, runUrl } }: { delivery: Delivery }): ReactNode {
  if (!status) return <span className="muted">–</span>;
  return (
    <div>
      <ExternalLink href={runUrl}>{getWorkflowLabel({ workflowName, workflowId })}</ExternalLink>
      <p className="muted">{status === 'failure' ? 'Failed' : 'Passed'}</p>
    </div>
  );
}
