import type { Delivery } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useList } from '../api/queries';
import { WebhookSetup } from '../start/webhook-setup';
import { SelectFilter, useUrlState } from '../ui/filters';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { State, type Tone } from '../ui/state';
import { Table } from '../ui/table';
import { Time } from '../ui/text';

const OUTCOMES: Readonly<Record<Delivery['outcome'], [Tone, string]>> = {
  accepted: ['good', 'Accepted'],
  ignored: ['plain', 'Ignored'],
  refused: ['bad', 'Refused'],
};

export function Webhooks(): ReactNode {
  const [get] = useUrlState();
  const deliveries = useList('/api/v1/deliveries', {
    query: { outcome: get('outcome'), repo: get('repo') },
    refetchIntervalMs: 5_000,
  });
  const filter = (
    <SelectFilter
      name="outcome"
      label="Outcome"
      options={[['', 'Any outcome'], ...Object.entries(OUTCOMES).map(([value, [, text]]) => [value, text] as const)]}
    />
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
                  cell: ({ repos, reason }) => (
                    <div>
                      <strong>
                        {repos[0] ?? 'No repository'}
                        {repos.length > 1 && ' and others'}
                      </strong>
                      <p className="muted">{reason}</p>
                    </div>
                  ),
                },
                {
                  label: 'Outcome',
                  cell: ({ outcome }) => <State tone={OUTCOMES[outcome][0]}>{OUTCOMES[outcome][1]}</State>,
                },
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
