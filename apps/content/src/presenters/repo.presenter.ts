import type { Repository } from '@crowsnest/entities';
import { findVisibleRepo, getPermission, toPermissionFlags } from '../model/permissions';
import { getFullName } from '../model/repo-names';
import { presentLogin } from './account.presenter';
import { formatTime, toNodeId, type Json, type View } from './view';

/** GitHub's schema requires all of these links, although most lead to routes that are not served. */
const LINKS = Object.entries({
  archive: '{archive_format}{/ref}',
  assignees: 'assignees{/user}',
  blobs: 'git/blobs{/sha}',
  branches: 'branches{/branch}',
  collaborators: 'collaborators{/collaborator}',
  comments: 'comments{/number}',
  commits: 'commits{/sha}',
  compare: 'compare/{base}...{head}',
  contents: 'contents/{+path}',
  git_commits: 'git/commits{/sha}',
  git_refs: 'git/refs{/sha}',
  git_tags: 'git/tags{/sha}',
  issue_comment: 'issues/comments{/number}',
  issue_events: 'issues/events{/number}',
  issues: 'issues{/number}',
  keys: 'keys{/key_id}',
  labels: 'labels{/name}',
  milestones: 'milestones{/number}',
  notifications: 'notifications{?since,all,participating}',
  pulls: 'pulls{/number}',
  releases: 'releases{/id}',
  statuses: 'statuses/{sha}',
  trees: 'git/trees{/sha}',
  ...Object.fromEntries(
    'contributors deployments downloads events forks hooks languages merges stargazers subscribers subscription tags teams'
      .split(' ')
      .map((name) => [name, name]),
  ),
}).map(([name, path]) => [`${name}_url`, path] as const);

const NO_GIT_DATA = { size: 0, license: null, git_url: '', ssh_url: '', clone_url: '' };
const NO_OTHER_FEATURES = {
  has_projects: false,
  has_downloads: false,
  has_wiki: false,
  has_pages: false,
  has_discussions: false,
  is_template: false,
  disabled: false,
};

/** A repository's address in the API, and as a page. */
export function getRepoUrls({ api, web }: View, repo: Repository): { url: string; html: string } {
  const path = `/repos/${getFullName(repo)}`;
  return { url: api + path, html: web + path };
}

export async function presentRepo(view: View, repo: Repository): Promise<Json> {
  const { url, html } = getRepoUrls(view, repo);
  const [owner, granted] = await Promise.all([
    presentLogin(view, repo.owner),
    getPermission(view.reader, repo, view.viewer),
  ]);
  const { stars, forks } = repo;
  const open = repo.open_issues + repo.open_pulls;
  const json: Json = {
    id: repo.id,
    node_id: toNodeId('Repository', repo.id),
    name: repo.repo_name,
    full_name: getFullName(repo),
    private: repo.is_private,
    visibility: repo.is_private ? 'private' : 'public',
    owner,
    url,
    html_url: html,
    svn_url: html,
    description: repo.description ?? null,
    homepage: repo.homepage ?? null,
    language: repo.language ?? null,
    topics: repo.topics ?? [],
    default_branch: repo.default_branch,
    fork: repo.parent !== undefined,
    mirror_url: repo.mirror?.upstream_url ?? null,
    has_issues: repo.has_issues,
    archived: repo.is_archived,
    created_at: formatTime(repo.created_at),
    updated_at: formatTime(repo.updated_at),
    // As on GitHub, for a repository that has never been pushed to.
    pushed_at: formatTime(repo.created_at),
    stargazers_count: stars,
    watchers_count: stars,
    watchers: stars,
    forks_count: forks,
    forks,
    open_issues_count: open,
    open_issues: open,
    permissions: toPermissionFlags(granted && view.isReadOnly ? 'read' : granted),
    ...NO_GIT_DATA,
    ...NO_OTHER_FEATURES,
  };
  for (const [field, path] of LINKS) json[field] = `${url}/${path}`;
  return json;
}

/** A fork shows its ancestors as far as the viewer may see them. */
export async function presentFullRepo(view: View, repo: Repository): Promise<Json> {
  const findParent = ({ parent }: Repository): Promise<Repository | undefined> =>
    findVisibleRepo(view.reader, parent, view.viewer);
  const ancestors: Repository[] = [];
  for (let next = await findParent(repo); next; next = await findParent(next)) ancestors.push(next);
  const parent = ancestors[0];
  const source = ancestors.at(-1);
  return Object.assign(await presentRepo(view, repo), {
    network_count: (source ?? repo).forks,
    subscribers_count: 0,
    ...(repo.mirror && { mirror_synced_at: formatTime(repo.mirror.synced_at) }),
    parent: parent && (await presentRepo(view, parent)),
    source: source && (await presentRepo(view, source)),
  });
}
