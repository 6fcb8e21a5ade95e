import type { Cause, CauseRepo, SignatureStatus } from '@crowsnest/contracts';
import { delay } from 'es-toolkit';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { useList } from '../api/queries';
import { showToast } from '../api/toast-store';
import { PriorityTag } from '../tickets/ticket-status';
import { ActionButton } from '../ui/action-button';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/fields';
import { ForMembers } from '../ui/for-members';
import { Form } from '../ui/form';
import { Values } from '../ui/form-values';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { State, type Tone } from '../ui/state';
import { Table } from '../ui/table';
import { formatNumber, Time } from '../ui/text';

const STATUSES: Readonly<Record<SignatureStatus, readonly [Tone, string]>> = {
  red: ['bad', 'Red'],
  other: ['warn', 'Red for another reason'],
  recovered: ['good', 'Recovered'],
  resolved: ['plain', 'Resolved without a passing run'],
  removed: ['plain', 'Taken out'],
};

/** The cause follows a change of a ticket within a moment. */
const FOLLOW_MS = 500;

export function CauseRepos({ cause }: { cause: Cause }): ReactNode {
  const repos = useList('/api/v1/causes/:id/repos', { params: { id: cause.id } });
  const takeOut = useAction(async ({ ticketId: id, repo }: CauseRepo) => {
    await moveTicket(id, null);
    showToast({ text: `Took ${repo} out.` });
  });
  return (
    <Panel
      title="Repositories"
      note={formatNumber(cause.repoCount)}
      actions={cause.status === 'open' && <AddTicket cause={cause} />}
      isFlush
    >
      <QueryView query={repos} empty={<Empty title="No repository is left in it" />}>
        {(rows) => (
          <Table
            label="Repositories"
            rows={[...new Map(rows.map((row) => [row.ticketId, row])).values()]}
            getKey={({ ticketId }) => ticketId}
            columns={[
              {
                label: 'Repository',
                cell: ({ ticketId, repo, priority, isSnoozed }) => (
                  <span className="line">
                    <Link href={`/tickets/${ticketId}`}>{repo}</Link>
                    <PriorityTag priority={priority} />
                    {isSnoozed && <span className="tag">Snoozed</span>}
                  </span>
                ),
              },
              {
                label: 'Status',
                cell: ({ status }) => <State tone={STATUSES[status][0]}>{STATUSES[status][1]}</State>,
              },
              { label: 'Team', cell: ({ team }) => team },
              { label: 'Failed', cell: ({ failedAt }) => <Time at={failedAt} /> },
              {
                label: 'Actions',
                kind: 'actions',
                cell: (row) =>
                  row.status === 'red' && (
                    <ForMembers>
                      <ActionButton
                        className="button small quiet"
                        aria-label={`Take out ${row.repo}`}
                        onClick={() => takeOut.run(row)}
                      >
                        Take out
                      </ActionButton>
                    </ForMembers>
                  ),
              },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}

function AddTicket({ cause }: { cause: Cause }): ReactNode {
  const add = async (values: Values): Promise<void> => {
    const { items } = await call('GET /api/v1/tickets', { query: { repo: values.text('repo') ?? '-', red: true } });
    if (!items[0]) throw new Error('This repository has no red ticket.');
    await moveTicket(items[0].id, cause.id);
  };
  return (
    <ForMembers>
      <Dialog
        title="Put a ticket in"
        description="Its red workflows count as part of this cause until they pass."
        trigger={
          <button type="button" className="button small">
            Put a ticket in
          </button>
        }
      >
        {(close) => (
          <Form submit="Put it in" onSubmit={add} onDone={close}>
            <Field name="repo" label="Repository" placeholder="acme/api" required />
          </Form>
        )}
      </Dialog>
    </ForMembers>
  );
}

async function moveTicket(id: string, causeId: string | null): Promise<void> {
  await call('PATCH /api/v1/tickets/:id', { params: { id }, body: { causeId } });
  await delay(FOLLOW_MS);
}
