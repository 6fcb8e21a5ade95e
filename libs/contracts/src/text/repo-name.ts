import * as z from 'zod';
import { LIMITS } from '../limits';

export interface RepoAddress {
  /** `owner/name`, or more parts for nested groups, in the letter case that was given. */
  readonly name: string;
  readonly host?: string;
}

export const REPO_NAME_RULE = `must be owner/name, or a clone or web URL, of at most ${LIMITS.nameCharacters} characters`;

const SEGMENT = /^(?!\.{1,2}$)[\p{L}\p{M}\p{N}._~+-]+$/u;
const URL_FORM = /^[a-z][a-z+]*:\/\//i;
const SCP_FORM = /^(?:[^@/:]+@)?([^@/:]+):(.+)$/;
// Any other dotted first part may be a GitLab group.
const BARE_HOST_FORM = /^(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\//i;
/** Hosts without nested groups, where whatever follows `owner/name` is a page of the repository. */
const FLAT_HOSTS = new Set(['github.com', 'bitbucket.org', 'codeberg.org']);

export function parseRepo(input: string): RepoAddress | undefined {
  if (input.length > LIMITS.urlCharacters) return undefined;
  const location = locate(input.trim());
  if (!location) return undefined;

  const host = location.host?.toLowerCase().replace(/^www\./, '') || undefined;
  let segments = location.path.replace(/^\/|\/$/g, '').split('/');
  if (host && FLAT_HOSTS.has(host)) segments = segments.slice(0, 2);
  // GitLab puts a project's pages behind `/-/`.
  if (host && segments.includes('-', 2)) segments = segments.slice(0, segments.indexOf('-', 2));

  // Azure DevOps puts `_git` between a project, whose name may have spaces, and its repository.
  if (host && segments.includes('_git'))
    segments = segments
      .slice(0, segments.indexOf('_git') + 2)
      .filter((segment) => segment !== '_git')
      .map((segment) => segment.replaceAll(' ', '-'));

  const name = segments
    .map((segment) => segment.trim())
    .join('/')
    .replace(/\.git$/i, '')
    .normalize('NFC');
  const isValid =
    segments.length >= 2 &&
    Math.max(name.length, host?.length ?? 0) <= LIMITS.nameCharacters &&
    name.split('/').every((segment) => SEGMENT.test(segment));
  return isValid ? { name, host } : undefined;
}

function locate(text: string): { host?: string; path: string } | undefined {
  const address = BARE_HOST_FORM.test(text) ? `https://${text}` : text;
  if (URL_FORM.test(address)) {
    try {
      const url = new URL(address);
      return { host: url.hostname, path: decodeURIComponent(url.pathname) };
    } catch {
      return undefined;
    }
  }
  const [, host, path = text] = SCP_FORM.exec(text) ?? [];
  return { host, path };
}

/** What GitHub allows, old logins such as `foo-` and `octocat_acme` included. */
export const GITHUB_REPO_NAME = /^[\w.-]{1,100}\/[\w.-]{1,100}$/;

export function parseGithubRepoName(input: string): string | undefined {
  const address = parseRepo(input);
  // In a URL, whatever follows `owner/name` is a page of the repository.
  const name = address?.host ? address.name.split('/', 2).join('/') : address?.name;
  return name !== undefined && GITHUB_REPO_NAME.test(name) ? name : undefined;
}

export function toFingerprint(repoName: string): string {
  return repoName.toLowerCase();
}

/** Accepts a repository's name or URL, and yields its name. */
export const repoNameSchema = z.string().transform((input, context) => {
  const repo = parseRepo(input);
  if (!repo) context.addIssue({ code: 'custom', message: REPO_NAME_RULE });
  return repo?.name ?? z.NEVER;
});

export const repoPatternSchema = z
  .string()
  .trim()
  .max(LIMITS.nameCharacters)
  .regex(/^(?=.*[/*])[^\s?[\]{}!(),:\\^$|]+$/, 'must be owner/name, in which * stands for any characters');
