import { GitFork, Star } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { github, useGithub, useGithubAll, type Repo } from '../api/github';
import { useAction } from '../api/queries';
import { useSession } from '../api/session';
import { Dialog } from '../ui/dialog';
import { Field, Form } from '../ui/form';
import { NavTabs, Page } from '../ui/page';
import { QueryView } from '../ui/query-states';
import { Notice } from '../ui/state';
import { formatNumber } from '../ui/text';
import { NewThread } from './new-thread';
import { OwnerChoice } from './owner-choice';
import { ThreadList } from './thread-list';
import { ThreadView } from './thread-view';

interface RepoPageProps {
  readonly owner: string;
  readonly name: string;
  readonly section?: string;
  readonly item?: string;
}

export default function RepoPage({ owner, name, section = 'issues', item }: RepoPageProps): ReactNode {
  const query = useGithub<Repo>(`/repos/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`);
  const { data: repo } = query;
  const isPulls = section.startsWith('pull');
  const heading = repo && (
    <>
      <Link href={`/users/${repo.owner.login}`}>{repo.owner.login}</Link> / {repo.name}{' '}
      {repo.private && <span className="tag">Private</span>}
    </>
  );
  const subtitle = repo && (
    <>
      {repo.description}{' '}
      {repo.parent && (
        <>
          Forked from <Link href={`/repos/${repo.parent.full_name}`}>{repo.parent.full_name}</Link>
        </>
      )}
    </>
  );
  return (
    <Page
      title={repo?.full_name ?? `${owner}/${name}`}
      heading={heading}
      subtitle={subtitle}
      actions={
        repo && (
          <>
            <StarButton repo={repo} />
            <ForkButton repo={repo} />
          </>
        )
      }
    >
      <QueryView query={query}>
        {(found) => {
          const base = `/repos/${found.full_name}`;
          return (
            <>
              {found.archived && <Notice>This repository is archived, so it is read-only.</Notice>}
              <NavTabs
                label="Repository"
                current={isPulls ? `${base}/pulls` : base}
                tabs={[
                  [base, 'Issues'],
                  [`${base}/pulls`, 'Pull requests'],
                ]}
              />
              {item === 'new' ? (
                <NewThread repo={found} isPull={isPulls} />
              ) : item ? (
                <ThreadView key={item} repo={found} number={item} />
              ) : (
                <ThreadList repo={found} isPulls={isPulls} />
              )}
            </>
          );
        }}
      </QueryView>
    </Page>
  );
}

function StarButton({ repo }: { repo: Repo }): ReactNode {
  // The route that checks for one star responds with 404 if there is none, which a browser logs as an error.
  const isStarred = useGithubAll<Repo>('/user/starred').data?.some(({ id }) => id === repo.id) ?? false;
  const toggle = useAction(() => github(isStarred ? 'DELETE' : 'PUT', `/user/starred/${repo.full_name}`));
  return (
    <button type="button" className="button" onClick={() => toggle.mutate()}>
      <Star fill={isStarred ? 'var(--mark)' : 'none'} />
      {isStarred ? 'Starred' : 'Star'} <span className="count">{formatNumber(repo.stargazers_count)}</span>
    </button>
  );
}

function ForkButton({ repo }: { repo: Repo }): ReactNode {
  const { me } = useSession();
  const [, navigate] = useLocation();
  return (
    <Dialog
      title={`Fork ${repo.full_name}`}
      trigger={
        <button type="button" className="button">
          <GitFork />
          Fork <span className="count">{formatNumber(repo.forks_count)}</span>
        </button>
      }
    >
      {(close) => (
        <Form
          submit="Fork"
          onSubmit={(values) =>
            github<Repo>('POST', `/repos/${repo.full_name}/forks`, {
              name: values.text('name'),
              organization: values.text('owner') === me.login ? undefined : values.text('owner'),
            })
          }
          onDone={({ full_name }) => (close(), navigate(`/repos/${full_name}`))}
        >
          <OwnerChoice />
          <Field name="name" label="Name" defaultValue={repo.name} />
        </Form>
      )}
    </Dialog>
  );
}
