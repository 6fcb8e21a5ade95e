import { Star } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { useAction } from '../api/actions';
import { ApiError } from '../api/client';
import { getRepoPath, useFleetRepo } from '../api/fleet';
import { github, useGithub, useGithubAll, type Repo } from '../api/github';
import { useSession } from '../api/session';
import { ActionButton } from '../ui/action-button';
import { ForMembers } from '../ui/for-members';
import { getLastUrl } from '../ui/last-urls';
import { NavTabs, Page } from '../ui/page';
import { QueryView } from '../ui/query-states';
import { Notice } from '../ui/state';
import { formatNumber } from '../ui/text';
import { Collaborators } from './collaborators';
import { ForkButton } from './fork-button';
import { getMilestonePath, Milestones } from './milestones';
import { MirrorNotice } from './mirror-notice';
import { NewThread } from './new-thread';
import { RepoSettings } from './repo-settings';
import { ThreadList } from './thread-list';
import { ThreadView } from './thread-view';
import { Topics } from './topics';

interface RepoPageProps {
  readonly owner: string;
  readonly name: string;
  readonly section?: string;
  readonly item?: string;
}

export default function RepoPage({ owner, name, section = 'issues', item }: RepoPageProps): ReactNode {
  const query = useGithub<Repo>(`/repos/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`, {
    refetchIntervalMs: 30_000,
  });
  const { me } = useSession();
  const { data: repo } = query;
  const isPulls = section.startsWith('pull');
  const isMissing = query.error instanceof ApiError && query.error.status === 404;
  const [inFleet] = useFleetRepo(`${owner}/${name}`, { isEnabled: isMissing }).data ?? [];
  if (isMissing && inFleet) return <Redirect to={getRepoPath(inFleet.repo)} replace />;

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
        repo?.mirror_url === null && (
          <ForMembers>
            <StarButton repo={repo} />
            <ForkButton repo={repo} />
          </ForMembers>
        )
      }
    >
      <QueryView query={query}>
        {(found) => {
          const base = `/repos/${found.full_name}`;
          if (section === 'milestone' && item) return <Redirect to={getMilestonePath(found, item)} replace />;
          // From an issue, a tab leads back to its list with the filters that it had.
          const getTabUrl = (isForPulls: boolean): string => {
            const path = isForPulls ? `${base}/pulls` : base;
            return item ? getLastUrl(path) : path;
          };
          const managesAccess = found.mirror_url !== null && me.role === 'admin';
          return (
            <>
              <MirrorNotice repo={found} path={item && item !== 'new' ? `/issues/${encodeURIComponent(item)}` : ''} />
              {found.archived && <Notice>This repository is archived, so it is read-only.</Notice>}
              <Topics repo={found} />
              <NavTabs
                label="Repository"
                current={['settings', 'milestones'].includes(section) ? `${base}/${section}` : getTabUrl(isPulls)}
                tabs={[
                  [getTabUrl(false), 'Issues'],
                  [getTabUrl(true), 'Pull requests'],
                  [`${base}/milestones`, 'Milestones'],
                  [getRepoPath(found.full_name), 'CI and momentum'],
                  ...(found.permissions?.admin || managesAccess ? [[`${base}/settings`, 'Settings'] as const] : []),
                ]}
              />
              <RepoSection repo={found} section={section} item={item} isPulls={isPulls} managesAccess={managesAccess} />
            </>
          );
        }}
      </QueryView>
    </Page>
  );
}

interface RepoSectionProps {
  readonly repo: Repo;
  readonly section: string;
  readonly item?: string;
  readonly isPulls: boolean;
  readonly managesAccess: boolean;
}

function RepoSection({ repo, section, item, isPulls, managesAccess }: RepoSectionProps): ReactNode {
  if (section === 'settings')
    return repo.mirror_url ? managesAccess && <Collaborators repo={repo} /> : <RepoSettings repo={repo} />;
  if (section === 'milestones') return <Milestones repo={repo} />;
  if (item === 'new')
    return repo.mirror_url ? (
      <Redirect to={`/repos/${repo.full_name}`} replace />
    ) : (
      <NewThread repo={repo} isPull={isPulls} />
    );
  return item ? <ThreadView key={item} repo={repo} number={item} /> : <ThreadList repo={repo} isPulls={isPulls} />;
}

function StarButton({ repo }: { repo: Repo }): ReactNode {
  // The route that checks for one star responds with 404 if there is none, which a browser logs as an error.
  const isStarred = useGithubAll<Repo>('/user/starred').data?.some(({ id }) => id === repo.id) ?? false;
  const toggle = useAction(() => github(isStarred ? 'DELETE' : 'PUT', `/user/starred/${repo.full_name}`));
  return (
    <ActionButton onClick={() => toggle.run()}>
      <Star fill={isStarred ? 'var(--mark)' : 'none'} />
      {isStarred ? 'Starred' : 'Star'} <span className="count">{formatNumber(repo.stargazers_count)}</span>
    </ActionButton>
  );
}
