import type { Ticket, Workflow } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { Empty, QueryView } from '../ui/query-states';
import { StateIcon } from '../ui/state';
import { ExternalLink, Time } from '../ui/text';
import { SuspectCommits } from './commit-links';

export function Workflows({ ticket }: { ticket: Ticket }): ReactNode {
  const workflows = useAll('/api/v1/workflows', { query: { repo: ticket.repo } });
  return (
    <QueryView query={workflows} empty={<Empty title="No workflow has reported" />}>
      {(all) => (
        <ul className="rows">
          {all
            .toSorted((a, b) => Number(b.isRed) - Number(a.isRed))
            .map((workflow, index) => (
              <li key={index}>
                <StateIcon tone={workflow.isRed ? 'bad' : workflow.status === 'success' ? 'good' : 'plain'} />
                <div className="grow">
                  <div className="line">
                    <strong>{workflow.workflowName ?? workflow.workflowId ?? 'Unnamed workflow'}</strong>
                    {workflow.branch && <span className="tag">{workflow.branch}</span>}
                    {workflow.isFlaky && <span className="tag warn">Flaky</span>}
                  </div>
                  <div className="line muted">
                    <WorkflowStatus workflow={workflow} />
                    <SuspectCommits ticket={ticket} workflow={workflow} />
                  </div>
                </div>
                {workflow.runUrl && (
                  <ExternalLink href={workflow.runUrl}>
                    {workflow.runNumber === null ? 'Latest run' : `Run ${workflow.runNumber}`}
                  </ExternalLink>
                )}
              </li>
            ))}
        </ul>
      )}
    </QueryView>
  );
}

function WorkflowStatus({
  workflow: { redSince, passingSince, isSilent, isIgnored, finishedAt },
}: {
  workflow: Workflow;
}): ReactNode {
  if (redSince)
    return (
      <span>
        {isSilent ? 'Overdue' : 'Red'} for <Time at={redSince} isSpan />
      </span>
    );
  if (passingSince)
    return (
      <span>
        Passing for <Time at={passingSince} isSpan />
      </span>
    );
  return (
    <span>
      Failed <Time at={finishedAt} />, {isIgnored ? 'and ignored by the policy' : 'and since resolved'}
    </span>
  );
}
