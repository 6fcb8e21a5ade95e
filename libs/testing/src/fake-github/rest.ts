import { DAY_MS } from '@crowsnest/utils';
import { answerActions } from './actions';
import {
  lastUpdateOf,
  nodeIdOf,
  type FakeAnswer,
  type FakeIssue,
  type FakeRepo,
  type FakeUser,
  type World,
} from './model';
import { made, NOT_FOUND, paged } from './responses';

export function answerRest(world: World, url: URL, maySeePrivate: boolean, viewer?: FakeUser): FakeAnswer {
  const [, root, first = '', second = '', ...rest] = url.pathname.split('/');
  if (second === 'repos' || (root === 'user' && first === 'repos'))
    return listRepos(world, url, root, first, maySeePrivate);
  if (root === 'user' && maySeePrivate)
    return answerAboutViewer({ id: 1, login: world.tokenOwner, starred: [], organizations: [] }, undefined);
  if (root === 'user')
    return viewer ? answerAboutViewer(viewer, rest[0]) : { status: 401, body: { message: 'Requires authentication' } };
  if (root === 'users') {
    const starred = world.users.find(({ login }) => login.toLowerCase() === first.toLowerCase())?.starred;
    const star = (repo: FakeRepo, index: number): object => ({
      starred_at: new Date(Date.UTC(2026, 0, 1) - index * 1000),
      repo: made('repository', fieldsOf(repo)),
    });
    return starred ? paged('activity/list-repos-starred-by-user', url, starred, star) : NOT_FOUND;
  }

  const [, searched, state] = /repo:(\S+) is:issue state:(\w+)/.exec(url.searchParams.get('q') ?? '') ?? [];
  const name = (searched ?? `${first}/${second}`).toLowerCase();
  const repos = [...world.repos.values()];
  const named =
    root === 'repositories' ? world.repos.get(Number(first)) : repos.find((repo) => repo.name.toLowerCase() === name);
  const repo = named ?? repos.find(({ formerNames }) => formerNames.includes(name));
  if (!repo || repo.failure === 404 || (repo.isPrivate && !maySeePrivate)) return NOT_FOUND;
  if (repo.failure === 451 || repo.failure === 403) {
    return {
      status: repo.failure,
      body: { message: 'Repository access blocked', block: { reason: repo.failure === 451 ? 'dmca' : 'tos' } },
    };
  }
  if (searched) {
    const total_count = repo.issues.filter((issue) => !issue.isPull && isIn(state, issue)).length;
    return {
      operation: 'search/issues-and-pull-requests',
      body: { total_count, incomplete_results: false, items: [], search_type: 'lexical' },
    };
  }
  const tail = (root === 'repositories' ? [second, ...rest] : rest).filter(Boolean).join('/');
  if (!named)
    return {
      status: 301,
      body: { message: 'Moved Permanently' },
      headers: { location: `${world.url}/repositories/${repo.id}${tail && `/${tail}`}${url.search}` },
    };
  return answerAboutRepo(world, repo, tail, url);
}

/** An owner who is not among the users is an organization. */
function listRepos(world: World, url: URL, root: string | undefined, login: string, hasToken: boolean): FakeAnswer {
  const owner = (root === 'user' ? world.tokenOwner : login).toLowerCase();
  const isUser = world.users.some((user) => user.login.toLowerCase() === owner);
  const owned = [...world.repos.values()].filter(({ name }) => name.toLowerCase().startsWith(`${owner}/`));
  if (owned.length === 0 || (root === 'orgs' && isUser)) return NOT_FOUND;
  const shown = owned.filter(({ isPrivate }) => !isPrivate || (hasToken && root !== 'users'));
  return paged('repos/list-for-org', url, shown, (repo) => made('minimal-repository', fieldsOf(repo)));
}

function answerAboutViewer({ id, login, organizations }: FakeUser, organization: string | undefined): FakeAnswer {
  if (!organization)
    return {
      operation: 'users/get-by-username',
      body: made('public-user', { id, login, email: `${id}@users.example` }),
    };
  return organizations.includes(organization)
    ? { operation: 'orgs/get-membership-for-authenticated-user', body: made('org-membership', { state: 'active' }) }
    : NOT_FOUND;
}

function answerAboutRepo(world: World, repo: FakeRepo, tail: string, url: URL): FakeAnswer {
  if (tail.startsWith('actions/')) return answerActions(world, repo, tail.slice('actions/'.length), url);
  const since = Date.parse(url.searchParams.get('since') ?? '1970');
  const issues = repo.issues.filter(
    (issue) => isIn(url.searchParams.get('state'), issue) && lastUpdateOf(issue) >= since,
  );
  switch (tail) {
    case '':
      return { operation: 'repos/get', body: made('full-repository', fieldsOf(repo)) };
    case 'releases':
      return paged(
        'repos/list-releases',
        url,
        repo.releases,
        ({ id, tag, name = null, body = null, publishedAt = null, isPrerelease = false }) =>
          made('release', {
            id,
            tag_name: tag,
            name,
            body,
            published_at: publishedAt,
            draft: !publishedAt,
            prerelease: isPrerelease,
          }),
      );
    case 'pulls':
      return paged(
        'pulls/list',
        url,
        issues.filter(({ isPull }) => isPull),
        () => made('pull-request-simple', {}),
      );
    case 'issues':
      if (repo.areIssuesOff) return { status: 410, body: { message: 'Issues are disabled for this repo' } };
      return paged('issues/list-for-repo', url, issues, ({ createdAt, closedAt = null, isPull }) =>
        made('issue', {
          created_at: createdAt,
          closed_at: closedAt,
          pull_request: isPull ? { url: null, html_url: null, diff_url: null, patch_url: null } : undefined,
        }),
      );
    case 'stargazers/history':
      return repo.history
        ? paged('activity/get-stargazer-history-for-repo', url, weeksOf(repo, world.now()), (week) => week)
        : NOT_FOUND;
    default:
      return NOT_FOUND;
  }
}

function isIn(state: string | null | undefined, { closedAt }: FakeIssue): boolean {
  return (state === 'closed') === (closedAt !== undefined);
}

export function fieldsOf(repo: FakeRepo): object {
  return {
    id: repo.id,
    node_id: nodeIdOf(repo),
    name: repo.name.split('/')[1],
    full_name: repo.name,
    description: repo.description,
    ...{ private: repo.isPrivate, language: 'Go', stargazers_count: repo.stars, created_at: repo.createdAt },
    ...{ default_branch: 'main', fork: repo.isFork ?? false, archived: repo.isArchived ?? false },
    open_issues_count: repo.issues.filter(({ closedAt }) => !closedAt).length,
  };
}

/** Newest first, from Sunday, back to the week of its creation. */
function weeksOf({ createdAt, history = {} }: FakeRepo, now: Date): object[] {
  const weeks: object[] = [];
  const thisSunday = (Math.floor(now.getTime() / DAY_MS) - now.getUTCDay()) * DAY_MS;
  for (let sunday = thisSunday; sunday + 7 * DAY_MS > Date.parse(createdAt); sunday -= 7 * DAY_MS) {
    const days = Array.from(
      { length: 7 },
      (_, day) => history[new Date(sunday + day * DAY_MS).toISOString().slice(0, 10)] ?? 0,
    );
    weeks.push({ week: sunday / 1000, total: days.reduce((sum, won) => sum + won), days });
  }
  return weeks;
}
