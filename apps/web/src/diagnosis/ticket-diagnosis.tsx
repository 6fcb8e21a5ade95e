import {
  getRedFailure,
  putJobFirst,
  type JobDiagnosis,
  type Ticket,
  type TicketDiagnosis as ShownDiagnosis,
  type Workflow,
} from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { useGet } from '../api/queries';
import { SimilarFailures } from '../search/similar-failures';
import { Panel } from '../ui/page';
import { Loading } from '../ui/query-states';
import { ExternalLink } from '../ui/text';
import { FailedTests } from './failed-tests';
import { LogExcerpt } from './log-excerpt';

const CATEGORY_LABELS = { code: 'Code', infrastructure: 'Infrastructure', unknown: undefined };

export function TicketDiagnosis({ ticket }: { ticket: Ticket }): ReactNode {
  const { diagnosis, diagnosisNote, runUrl, workflowName } = getRedFailure(ticket);
  if (!diagnosis) {
    return (
      diagnosisNote && (
        <Panel title="Why it failed" note={workflowName}>
          <p className="muted">There is no diagnosis. {diagnosisNote}</p>
        </Panel>
      )
    );
  }

  const category = CATEGORY_LABELS[diagnosis.category];
  return (
    <Panel
      title="Why it failed"
      note={workflowName}
      actions={category && <span className={diagnosis.category === 'code' ? 'tag' : 'tag warn'}>{category}</span>}
    >
      <div className="stack">
        <p className="headline">{diagnosis.headline}</p>
        <Jobs shown={diagnosis} repo={ticket.repo} runUrl={runUrl} />
        <SimilarFailures diagnosisId={diagnosis.id} />
      </div>
    </Panel>
  );
}

/** The headline of a red workflow, which unfolds to its excerpt. */
export function WorkflowDiagnosis({ workflow: { diagnosis, repo, runUrl } }: { workflow: Workflow }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    diagnosis && (
      <details className="folded-diagnosis" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
        <summary>{diagnosis.headline}</summary>
        <div className="stack">{isOpen && <Jobs shown={diagnosis} repo={repo} runUrl={runUrl} />}</div>
      </details>
    )
  );
}

function Jobs({ shown, repo, runUrl }: { shown: ShownDiagnosis; repo: string; runUrl: string | null }): ReactNode {
  // A further job's log changes no ticket, and so causes no event.
  const { data, error } = useGet('/api/v1/diagnoses/:id', { params: { id: shown.id }, refetchIntervalMs: 15_000 });
  const [main, ...others] = putJobFirst(data?.jobs ?? [], shown);
  if (!main) return error ? <p className="muted">{error.message}</p> : <Loading />;
  return (
    <>
      <JobDetails repo={repo} runUrl={runUrl} job={main} />
      {others.map((job) => (
        <details key={job.job} className="folded-diagnosis other-job">
          <summary>
            <strong>{job.job ?? 'Another job'}</strong> <span className="muted">{job.headline ?? job.note}</span>
          </summary>
          <div className="stack">
            <JobDetails repo={repo} runUrl={runUrl} job={job} />
          </div>
        </details>
      ))}
    </>
  );
}

function JobDetails({ repo, runUrl, job }: { repo: string; runUrl: string | null; job: JobDiagnosis }): ReactNode {
  const { job: name, jobUrl, step, excerpt, keyLine, failedTests, note, warnings } = job;
  const url = jobUrl ?? runUrl;
  return (
    <>
      {(name ?? step ?? url) && (
        <p className="line wide muted">
          {(name ?? url) && <ExternalLink href={url}>{name ? `Job ${name}` : 'The whole log'}</ExternalLink>}
          {step && <code className="clip">{step}</code>}
        </p>
      )}
      {excerpt.length > 0 && <LogExcerpt excerpt={excerpt} keyLine={keyLine} />}
      {[note, ...warnings].map(
        (text) =>
          text && (
            <p key={text} className="muted">
              {text}
            </p>
          ),
      )}
      {failedTests.length > 0 && <FailedTests repo={repo} job={job} />}
    </>
  );
}
