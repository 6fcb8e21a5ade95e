import type { ReactNode } from 'react';
import { useAction } from '../api/actions';
import { github, isLocalUser, isReadOnly, toApiPath, useGithub, type Issue, type Pull, type Repo } from '../api/github';
import { useSession } from '../api/session';
import { ActionButton } from '../ui/action-button';
import { Confirm, Dialog } from '../ui/dialog';
import { EditForm } from '../ui/edit-form';
import { Field } from '../ui/fields';
import { QueryView } from '../ui/query-states';
import { Comments } from './comments';
import { Post } from './post';
import { ThreadState } from './thread-badges';
import { LockButton, LockNotice } from './thread-lock';
import { ThreadMilestone } from './thread-milestone';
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
  const isLive = !isReadOnly(repo);
  const isAuthor = isLocalUser(issue.user, me.login);
  const isOpen = issue.state === 'open';
  const mayWrite = isLive && Boolean(repo.permissions?.push);
  const mayTriage = isLive && Boolean(repo.permissions?.triage);
  // A discussion takes its title and body from its ticket, so they cannot be edited.
  const mayEdit = (mayWrite || (isLive && isAuthor)) && !isLocalUser(issue.user, 'crowsnest');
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
          {mayEdit && <TitleEditor path={path} issue={issue} />}
          {mayWrite && <LockButton issue={issue} />}
          {(mayTriage || (isLive && isAuthor)) && !issue.pull_request?.merged_at && (
            <ActionButton onClick={() => change.run(['PATCH', path, { state: isOpen ? 'closed' : 'open' }])}>
              {isOpen ? 'Close' : 'Reopen'}
            </ActionButton>
          )}
          {pullPath && isOpen && issue.draft && mayEdit && (
            <ActionButton className="button primary" onClick={() => change.run(['PATCH', pullPath, { draft: false }])}>
              Ready for review
            </ActionButton>
          )}
          {pullPath && isOpen && !issue.draft && mayWrite && (
            <Confirm
              verb="Merge"
              what={`#${issue.number}`}
              label="Merge"
              consequence="A merged pull request cannot be reopened."
              className="button primary"
              act={() => github('PUT', `${pullPath}/merge`, {})}
            />
          )}
        </div>
      </div>
      <LockNotice issue={issue} />
      <div className="columns lead">
        <div className="stack">
          <Post repo={repo.full_name} post={issue} mayEdit={mayEdit} isReadOnly={!isLive || issue.locked} />
          <Comments
            repo={repo.full_name}
            issuePath={path}
            pullPath={pullPath}
            mayModerate={mayWrite}
            isReadOnly={!isLive || (issue.locked && !mayWrite)}
            isLocked={issue.locked}
          />
        </div>
        <div className="stack">
          <Assignees repo={repo} issue={issue} mayTriage={mayTriage} />
          <Labels repo={repo} issue={issue} mayTriage={mayTriage} />
          <ThreadMilestone repo={repo} issue={issue} mayTriage={mayTriage} />
        </div>
      </div>
    </>
  );
}

function TitleEditor({ path, issue }: { path: string; issue: Issue }): ReactNode {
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
        <EditForm
          item={issue}
          reload={() => github<Issue>('GET', path)}
          toFields={({ title }) => ({ title: [title] })}
          onSubmit={(values) => github('PATCH', path, { title: values.text('title') ?? '' })}
          onDone={close}
        >
          <Field name="title" label="Title" defaultValue={issue.title} />
        </EditForm>
      )}
    </Dialog>
  );
}
