import type { Repository } from '@crowsnest/entities';
import { presentLogin } from '../accounts/present';
import { nodeId, timeOf, type Json, type View } from '../api/view';
import { permissionFlags, permissionIn, visibleRepo } from '../collaborators/rights';
import { fullNameOf } from './names';

/** GitHub's schema requires them all, though most lead to what is not served. */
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

const NO_GIT_DATA = { size: 0, license: null, mirror_url: null, git_url: '', ssh_url: '', clone_url: '', topics: [] };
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
export function urlsOf({ api, web }: View, repo: Repository): { url: string; html: string } {
  const path = `/repos/${fullNameOf(repo)}`;
  return { url: api + path, html: web + path };
}

export async function presentRepo(view: View, repo: Repository): Promise<Json> {
  const { url, html } = urlsOf(view, repo);
  const [owner, held] = await Promise.all([
    presentLogin(view, repo.owner),
    permissionIn(view.reader, repo, view.viewer.username),
  ]);
  const { stars, forks } = repo;
  const open = repo.open_issues + repo.open_pulls;
  const json: Json = {
    id: repo.id,
    node_id: nodeId('Repository', repo.id),
    name: repo.repo_name,
    full_name: fullNameOf(repo),
    private: repo.is_private,
    visibility: repo.is_private ? 'private' : 'public',
    owner,
    url,
    html_url: html,
    svn_url: html,
    description: repo.description ?? null,
    homepage: repo.homepage ?? null,
    language: repo.language ?? null,
    default_branch: repo.default_branch,
    fork: repo.parent !== undefined,
    has_issues: repo.has_issues,
    archived: repo.is_archived,
    created_at: timeOf(repo.created_at),
    updated_at: timeOf(repo.updated_at),
    // As on GitHub, for a repository that has never been pushed to.
    pushed_at: timeOf(repo.created_at),
    stargazers_count: stars,
    watchers_count: stars,
    watchers: stars,
    forks_count: forks,
    forks,
    open_issues_count: open,
    open_issues: open,
    permissions: permissionFlags(held),
    ...NO_GIT_DATA,
    ...NO_OTHER_FEATURES,
  };
  for (const [field, path] of LINKS) json[field] = `${url}/${path}`;
  return json;
}

/** A fork shows its ancestors as far as the viewer may see them. */
export async function presentFullRepo(view: View, repo: Repository): Promise<Json> {
  const parentOf = ({ parent }: Repository): Promise<Repository | undefined> =>
    visibleRepo(view.reader, parent, view.viewer);
  const ancestors: Repository[] = [];
  for (let next = await parentOf(repo); next; next = await parentOf(next)) ancestors.push(next);
  const [parent, source] = [ancestors[0], ancestors.at(-1)];
  return Object.assign(await presentRepo(view, repo), {
    network_count: (source ?? repo).forks,
    subscribers_count: 0,
    parent: parent && (await presentRepo(view, parent)),
    source: source && (await presentRepo(view, source)),
  });
}
