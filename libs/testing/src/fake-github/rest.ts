import { DAY_MS } from '@crowsnest/utils';
import { handleActions, listAnnotations } from './actions';
import { handleContent } from './content-routes';
import {
  canSee,
  getUpdateTime,
  isInstalledOn,
  toNodeId,
  type FakeCaller,
  type FakeGithubState,
  type FakeInstallation,
  type FakeIssue,
  type FakeRepo,
  type FakeResponse,
  type FakeUser,
} from './model';
import { getContent, listPropertyValues } from './ownership';
import { buildObject, NOT_FOR_APPS, NOT_FOUND, paginate, withTotalCount } from './responses';

const MAX_SEARCH_RESULTS = 1_000;

export function handleRest(github: FakeGithubState, url: URL, caller: FakeCaller): FakeResponse {
  const { viewer, installation } = caller;
  const [, root, first = '', second = '', ...rest] = url.pathname.split('/');
  if (installation && root === 'user') return NOT_FOR_APPS;
  if (installation && url.pathname === '/installation/repositories')
    return listInstalledRepos(github, url, installation);
  if (url.pathname === '/search/repositories') return searchRepos(github, url, caller);
  if (second === 'repos' || (root === 'user' && first === 'repos')) return listRepos(github, url, root, first, caller);
  if (root === 'user' && caller.isTokenOwner)
    return handleViewer({ id: 1, login: github.tokenOwner, starred: [], organizations: [] }, undefined);
  if (root === 'user' && github.restrictedOrganizations.includes(rest[0] ?? ''))
    return {
      status: 403,
      body: { message: `The \`${rest[0]}\` organization has enabled OAuth App access restrictions.` },
    };
  if (root === 'user')
    return viewer ? handleViewer(viewer, rest[0]) : { status: 401, body: { message: 'Requires authentication' } };
  if (root === 'users') {
    const starred = github.users.find(({ login }) => login.toLowerCase() === first.toLowerCase())?.starred;
    const star = (repo: FakeRepo, index: number): object => ({
      starred_at: new Date(Date.UTC(2026, 0, 1) - index * 1000),
      repo: buildObject('repository', toRepoFields(repo)),
    });
    return starred ? paginate('activity/list-repos-starred-by-user', url, starred, star) : NOT_FOUND;
  }

  const [, searched, state] = /repo:(\S+) is:issue state:(\w+)/.exec(url.searchParams.get('q') ?? '') ?? [];
  const name = (searched ?? `${first}/${second}`).toLowerCase();
  const repos = [...github.repos.values()];
  const named =
    root === 'repositories' ? github.repos.get(Number(first)) : repos.find((repo) => repo.name.toLowerCase() === name);
  const repo = named ?? repos.find(({ formerNames }) => formerNames.includes(name));
  if (!repo || repo.failure === 404 || !canSee(caller, repo)) return NOT_FOUND;
  if (repo.failure === 451 || repo.failure === 403) {
    return {
      status: repo.failure,
      body: { message: 'Repository access blocked', block: { reason: repo.failure === 451 ? 'dmca' : 'tos' } },
    };
  }
  if (searched) {
    const total_count = repo.issues.filter((issue) => !issue.isPull && hasState(state, issue)).length;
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
      headers: { location: `${github.url}/repositories/${repo.id}${tail && `/${tail}`}${url.search}` },
    };
  return handleRepo(github, repo, tail, url);
}

/** An owner who is not among the users is an organization. */
function listRepos(
  github: FakeGithubState,
  url: URL,
  root: string | undefined,
  login: string,
  caller: FakeCaller,
): FakeResponse {
  const owner = (root === 'user' ? github.tokenOwner : login).toLowerCase();
  const isUser = github.users.some((user) => user.login.toLowerCase() === owner);
  const owned = [...github.repos.values()].filter(({ name }) => name.toLowerCase().startsWith(`${owner}/`));
  if (owned.length === 0 || (root === 'orgs' && isUser)) return NOT_FOUND;
  const shown = owned.filter((repo) => !repo.isUnlisted && canSee(root === 'users' ? {} : caller, repo));
  return paginate('repos/list-for-org', url, shown, (repo) => buildObject('minimal-repository', withProperties(repo)));
}

/** Knows the qualifiers `topic:` and `created:>`. Any other term must be in the name. */
function searchRepos(github: FakeGithubState, url: URL, caller: FakeCaller): FakeResponse {
  const terms = url.searchParams.get('q')?.split(' ') ?? [];
  if (terms.filter((term) => /^(AND|OR|NOT)$/.test(term)).length > 5) {
    const error = {
      message: 'More than five AND / OR / NOT operators were used.',
      resource: 'Search',
      field: 'q',
      code: 'invalid',
    };
    return { status: 422, body: { message: 'Validation Failed', errors: [error] } };
  }
  const matches = ({ name, topics = [], createdAt }: FakeRepo, term: string): boolean => {
    const [, qualifier, value = ''] = /^(topic:|created:>)?(.*)$/.exec(term) ?? [];
    if (qualifier === 'topic:') return topics.includes(value);
    return qualifier ? createdAt.slice(0, 10) > value : name.includes(value);
  };
  const all = [...github.repos.values()].filter(
    (repo) => canSee(caller, repo) && terms.every((term) => matches(repo, term)),
  );
  const found = all.slice(0, github.searchTimesOutAfter);
  if (url.searchParams.get('sort') === 'stars') found.sort((a, b) => b.stars - a.stars);
  const page = paginate('search/repos', url, found.slice(0, MAX_SEARCH_RESULTS), (repo) =>
    buildObject('repo-search-result-item', { ...toRepoFields(repo), score: 1 }),
  );
  return {
    ...page,
    body: { total_count: found.length, incomplete_results: found.length < all.length, items: page.body },
  };
}

function listInstalledRepos(github: FakeGithubState, url: URL, installation: FakeInstallation): FakeResponse {
  const repos = [...github.repos.values()].filter((repo) => isInstalledOn(installation, repo));
  const page = paginate('apps/list-repos-accessible-to-installation', url, repos, (repo) =>
    buildObject('repository', toRepoFields(repo)),
  );
  return withTotalCount('repositories', repos, page);
}

function handleViewer({ id, login, organizations }: FakeUser, organization: string | undefined): FakeResponse {
  if (!organization)
    return {
      operation: 'users/get-by-username',
      body: buildObject('public-user', { id, login, email: `${id}@users.example` }),
    };
  return organizations.includes(organization)
    ? {
        operation: 'orgs/get-membership-for-authenticated-user',
        body: buildObject('org-membership', { state: 'active' }),
      }
    : NOT_FOUND;
}

function handleRepo(github: FakeGithubState, repo: FakeRepo, tail: string, url: URL): FakeResponse {
  if (tail.startsWith('actions/')) return handleActions(github, repo, tail.slice('actions/'.length), url);
  if (tail.startsWith('contents/')) return getContent(repo, tail.slice('contents/'.length));
  if (tail === 'properties/values') return listPropertyValues(repo);
  const [, jobId] = /^check-runs\/(\d+)\/annotations$/.exec(tail) ?? [];
  if (jobId) return listAnnotations(repo, Number(jobId), url);
  const [, branch] = /^git\/matching-refs\/heads\/(.+)$/.exec(tail) ?? [];
  if (branch) {
    const refs = repo.deletedBranches?.includes(branch)
      ? []
      : [
          buildObject('git-ref', {
            ref: `refs/heads/${branch}`,
            object: { type: 'commit', sha: 'a'.repeat(40), url: github.url },
          }),
        ];
    return { operation: 'git/list-matching-refs', body: refs };
  }
  if (repo.content && /^(issues|pulls|labels|milestones)\b/.test(tail))
    return handleContent(repo, repo.content, tail, url);
  const since = Date.parse(url.searchParams.get('since') ?? '1970');
  const issues = repo.issues.filter(
    (issue) => hasState(url.searchParams.get('state'), issue) && getUpdateTime(issue) >= since,
  );
  switch (tail) {
    case '':
      return { operation: 'repos/get', body: buildObject('full-repository', withProperties(repo)) };
    case 'releases':
      return paginate(
        'repos/list-releases',
        url,
        repo.releases,
        ({ id, tag, name = null, body = null, publishedAt = null, isPrerelease = false }) =>
          buildObject('release', {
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
      if (repo.arePullsOff) return NOT_FOUND;
      return paginate(
        'pulls/list',
        url,
        issues.filter(({ isPull }) => isPull),
        () => buildObject('pull-request-simple', {}),
      );
    case 'issues':
      if (repo.areIssuesOff) return { status: 410, body: { message: 'Issues are disabled for this repo' } };
      if (url.searchParams.get('sort') === 'updated') issues.sort((a, b) => getUpdateTime(b) - getUpdateTime(a));
      return paginate('issues/list-for-repo', url, issues, ({ createdAt, closedAt = null, updatedAt, isPull }) =>
        buildObject('issue', {
          created_at: createdAt,
          updated_at: updatedAt ?? closedAt ?? createdAt,
          closed_at: closedAt,
          pull_request: isPull ? { url: null, html_url: null, diff_url: null, patch_url: null } : undefined,
        }),
      );
    case 'stargazers/history':
      return repo.history
        ? paginate('activity/get-stargazer-history-for-repo', url, buildWeeks(repo, github.now()), (week) => week)
        : NOT_FOUND;
    default:
      return NOT_FOUND;
  }
}

function hasState(state: string | null | undefined, { closedAt }: FakeIssue): boolean {
  return (state === 'closed') === (closedAt !== undefined);
}

export function toRepoFields(repo: FakeRepo): object {
  return {
    id: repo.id,
    node_id: toNodeId(repo),
    name: repo.name.split('/')[1],
    full_name: repo.name,
    html_url: `https://github.example/${repo.name}`,
    has_issues: !repo.areIssuesOff,
    description: repo.description,
    private: repo.isPrivate,
    language: 'Go',
    stargazers_count: repo.stars,
    created_at: repo.createdAt,
    default_branch: 'main',
    fork: repo.isFork ?? false,
    archived: repo.isArchived ?? false,
    topics: repo.topics ?? [],
    pushed_at: repo.pushedAt ?? repo.createdAt,
    open_issues_count: repo.issues.filter(({ closedAt }) => !closedAt).length,
  };
}

/** The schema `repository`, which an installation's list uses, has no custom properties. */
function withProperties(repo: FakeRepo): object {
  return { ...toRepoFields(repo), custom_properties: repo.properties ?? {} };
}

/** Newest first, from Sunday, back to the week of its creation. */
function buildWeeks({ createdAt, history = {} }: FakeRepo, now: Date): object[] {
  const weeks: object[] = [];
  const thisSunday = (Math.floor(now.getTime() / DAY_MS) - now.getUTCDay()) * DAY_MS;
  for (let sunday = thisSunday; sunday + 7 * DAY_MS > Date.parse(createdAt); sunday -= 7 * DAY_MS) {
    const days = Array.from(
      { length: 7 },
      (_, day) => history[new Date(sunday + day * DAY_MS).toISOString().slice(0, 10)] ?? 0,
    );
    weeks.push({ week: sunday / 1000, total: days.reduce((sum, gained) => sum + gained), days });
  }
  return weeks;
}
