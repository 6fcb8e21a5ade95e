import type { Rerun, RerunReceipt } from '@crowsnest/contracts';
import { useQuery } from '@tanstack/react-query';
import { RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '../api/client';
import { useList } from '../api/queries';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { Panel } from '../ui/page';
import { Loading, QueryView } from '../ui/query-states';
import { State, type Tone } from '../ui/state';
import { Table } from '../ui/table';
import { ExternalLink, formatNumber, pluralize, Time } from '../ui/text';

interface RerunProps {
  readonly path: '/api/v1/causes/:id/reruns' | '/api/v1/tickets/:id/reruns';
  readonly id: string;
}

const STATUSES: Readonly<Record<Rerun['status'], readonly [Tone, string]>> = {
  queued: ['waiting', 'Queued'],
  started: ['plain', 'Started'],
  refused: ['bad', 'Refused'],
  skipped: ['plain', 'Skipped'],
  unknown: ['warn', 'No answer'],
};
const MAX_REFUSALS_SHOWN = 5;

export function RerunButton(props: RerunProps): ReactNode {
  return (
    <Dialog
      title="Re-run the failed jobs?"
      trigger={
        <button type="button" className="button">
          <RefreshCw />
          Re-run
        </button>
      }
    >
      {(close) => <Confirmation {...props} close={close} />}
    </Dialog>
  );
}

function Confirmation({ path, id, close }: RerunProps & { close: () => void }): ReactNode {
  const request = (confirm: boolean): Promise<RerunReceipt> =>
    call(`POST ${path}`, { params: { id }, body: { confirm } });
  const plan = useQuery({ queryKey: ['re-run plan', id], queryFn: () => request(false), gcTime: 0 });
  const cancel = (
    <button type="button" className="button" onClick={close}>
      Cancel
    </button>
  );
  if (plan.error) return <p role="alert">{plan.error.message}</p>;
  if (!plan.data) return <Loading />;
  const { queuedCount, repeatedCount, refusedCount, refused } = plan.data;
  return (
    <div className="stack">
      <p>
        {queuedCount > 0
          ? `Crowsnest will ask for the failed jobs of ${pluralize(queuedCount, 'run')} to run again, about one a second. A job that deploys will deploy again.`
          : 'There is nothing to re-run.'}
        {repeatedCount > 0 && ` Requested already: ${formatNumber(repeatedCount)}.`}
      </p>
      {refusedCount > 0 && (
        <ul className="muted" aria-label="Cannot be re-run">
          {refused.slice(0, MAX_REFUSALS_SHOWN).map(({ repo, reason }, index) => (
            <li key={index}>
              {repo}: {reason}
            </li>
          ))}
          {refusedCount > MAX_REFUSALS_SHOWN && <li>and {formatNumber(refusedCount - MAX_REFUSALS_SHOWN)} more</li>}
        </ul>
      )}
      {queuedCount > 0 && (
        <Form
          submit={`Re-run ${pluralize(queuedCount, 'run')}`}
          onSubmit={() => request(true)}
          onDone={close}
          buttons={cancel}
        />
      )}
    </div>
  );
}

/** Shows nothing until a re-run has been requested. */
export function Reruns({ path, id }: RerunProps): ReactNode {
  const [isWaiting, setWaiting] = useState(false);
  const reruns = useList(path, {
    params: { id },
    query: { limit: 20 },
    refetchIntervalMs: isWaiting ? 1_500 : undefined,
  });
  const hasQueued = reruns.data?.some(({ status }) => status === 'queued') ?? false;
  if (hasQueued !== isWaiting) setWaiting(hasQueued);
  if (!reruns.data?.length) return null;
  return (
    <Panel title="Re-runs" note={pluralize(reruns.total ?? 0, 'request')} isFlush>
      <QueryView query={reruns}>
        {(rows) => (
          <Table
            label="Re-runs"
            rows={rows}
            getKey={(rerun) => rerun.id}
            columns={[
              {
                label: 'Run',
                cell: ({ repo, run }) => (
                  <ExternalLink href={run.runUrl}>{[repo, run.workflowName].filter(Boolean).join(' · ')}</ExternalLink>
                ),
              },
              {
                label: 'Result',
                cell: ({ status, reason }) => (
                  <>
                    <State tone={STATUSES[status][0]}>{STATUSES[status][1]}</State>
                    {reason && <p className="muted">{reason}</p>}
                  </>
                ),
              },
              {
                label: 'Requested',
                cell: ({ requestedBy, requestedAt }) => (
                  <span>
                    {requestedBy}, <Time at={requestedAt} />
                  </span>
                ),
              },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}
