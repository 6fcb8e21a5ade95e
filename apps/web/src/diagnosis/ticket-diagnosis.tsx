import type { JobDiagnosis, Ticket } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useGet } from '../api/queries';
import { Panel } from '../ui/page';
import { Loading } from '../ui/query-states';
import { ExternalLink } from '../ui/text';
import { FailedTests } from './failed-tests';
import { LogExcerpt } from './log-excerpt';

const CATEGORY_LABELS = { code: 'Code', infrastructure: 'Infrastructure', unknown: undefined };

export function TicketDiagnosis({ ticket: { repo, diagnosis, diagnosisNote, runUrl } }: { ticket: Ticket }): ReactNode {
  // A further job's log changes no ticket, and so causes no event.
  const { data, error } = useGet('/api/v1/diagnoses/:id', {
    params: { id: diagnosis?.id ?? '' },
    isEnabled: Boolean(diagnosis),
    refetchIntervalMs: 15_000,
  });
  if (!diagnosis) {
    return (
      diagnosisNote && (
        <Panel title="Why it failed">
          <p className="muted">There is no diagnosis. {diagnosisNote}</p>
        </Panel>
      )
    );
  }

  const [main, ...others] = data?.jobs ?? [];
  const category = CATEGORY_LABELS[diagnosis.category];
  return (
    <Panel
      title="Why it failed"
      actions={category && <span className={diagnosis.category === 'code' ? 'tag' : 'tag warn'}>{category}</span>}
    >
      <div className="stack">
        <p className="headline">{diagnosis.headline}</p>
        {main ? (
          <JobDetails {...{ repo, runUrl }} job={main} />
        ) : error ? (
          <p className="muted">{error.message}</p>
        ) : (
          <Loading />
        )}
        {others.map((job) => (
          <details key={job.job} className="other-job">
            <summary>
              <strong>{job.job ?? 'Another job'}</strong> <span className="muted">{job.headline ?? job.note}</span>
            </summary>
            <div className="stack">
              <JobDetails {...{ repo, runUrl, job }} />
            </div>
          </details>
        ))}
      </div>
    </Panel>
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
      {excerpt.length > 0 && <LogExcerpt {...{ excerpt, keyLine }} />}
      {[note, ...warnings].map(
        (text) =>
          text && (
            <p key={text} className="muted">
              {text}
            </p>
          ),
      )}
      {failedTests.length > 0 && <FailedTests {...{ repo, job }} />}
    </>
  );
}
