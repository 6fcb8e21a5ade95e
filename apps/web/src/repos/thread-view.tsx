import { GitMerge } from 'lucide-react';
import type { ReactNode } from 'react';
import { github, toApiPath, useGithub, type Issue, type Pull, type Repo } from '../api/github';
import { useAction } from '../api/queries';
import { useSession } from '../api/session';
import { Dialog } from '../ui/dialog';
import { Field, Form } from '../ui/form';
import { QueryView } from '../ui/query-states';
import { Comments } from './comments';
import { Post } from './post';
import { ThreadState } from './thread-badges';
import { Assignees, Labels } from './thread-sidebar';

export function ThreadView({ repo, number }: { repo: Repo; number: string }): ReactNode {
  const query = useGithub<Issue>(`/repos/${repo.full_name}/issues/${encodeURIComponent(number)}`, {
    refetchIntervalMs: 10_000,
  });
  return <QueryView query={query}>{(issue) => <Thread repo={repo} issue={issue} />}</QueryView>;
}

function Thread({ repo, issue }: { repo: Repo; issue: Issue }): ReactNode {
  const { me } = useSession();
  const path = toApiPath(issue.url);
  const pullPath = issue.pull_request?.url ? toApiPath(issue.pull_request.url) : undefined;
  const { data: pull } = useGithub<Pull>(pullPath ?? '', { isEnabled: pullPath !== undefined });
  const change = useAction(([method, target, body]: [string, string, object]) => github(method, target, body));
  const [isLive, isAuthor, isOpen] = [!repo.archived, issue.user?.login === me.login, issue.state === 'open'];
  const [mayWrite, mayTriage] = [
    isLive && Boolean(repo.permissions?.push),
    isLive && Boolean(repo.permissions?.triage),
  ];
  // A discussion takes its title and body from its ticket, so they cannot be edited.
  const mayEdit = (mayWrite || (isLive && isAuthor)) && issue.user?.login !== 'crowsnest';
  return (
    <>
      <div className="page-header">
        <div className="grow">
          <h2 className="thread-title">
            {issue.title} <span className="muted">#{issue.number}</span>
          </h2>
          <div className="line wide subtitle">
            <ThreadState thread={issue} hasText />
            {pull && (
              <span>
                <code>{pull.head.label}</code> into <code>{pull.base.ref}</code>
              </span>
            )}
          </div>
        </div>
        <div className="actions">
          {mayEdit && <TitleEditor path={path} title={issue.title} />}
          {(mayTriage || (isLive && isAuthor)) && !issue.pull_request?.merged_at && (
            <button
              type="button"
              className="button"
              onClick={() => change.mutate(['PATCH', path, { state: isOpen ? 'closed' : 'open' }])}
            >
              {isOpen ? 'Close' : 'Reopen'}
            </button>
          )}
          {pullPath && isOpen && issue.draft && mayEdit && (
            <button
              type="button"
              className="button primary"
              onClick={() => change.mutate(['PATCH', pullPath, { draft: false }])}
            >
              Ready for review
            </button>
          )}
          {pullPath && isOpen && !issue.draft && mayWrite && (
            <button
              type="button"
              className="button primary"
              onClick={() => change.mutate(['PUT', `${pullPath}/merge`, {}])}
            >
              <GitMerge />
              Merge
            </button>
          )}
        </div>
      </div>
      <div className="columns lead">
        <div className="stack">
          <Post post={issue} mayEdit={mayEdit} />
          <Comments issuePath={path} pullPath={pullPath} mayModerate={mayWrite} isReadOnly={!isLive} />
        </div>
        <div className="stack">
          <Assignees {...{ repo, issue, mayTriage }} />
          <Labels {...{ repo, issue, mayTriage }} />
        </div>
      </div>
    </>
  );
}

function TitleEditor({ path, title }: { path: string; title: string }): ReactNode {
  return (
    <Dialog
      title="Edit the title"
      trigger={
        <button type="button" className="button">
          Edit the title
        </button>
      }
    >
      {(close) => (
        <Form
          submit="Save"
          onSubmit={(values) => github('PATCH', path, { title: values.text('title') ?? '' })}
          onDone={close}
        >
          <Field name="title" label="Title" defaultValue={title} />
        </Form>
      )}
    </Dialog>
  );
}
