/** What the fake GitHub holds. Tests change it directly. */
import type { FakeFile, FakeStorage } from '../fake-storage';
import { FakeContent } from './content';

export interface FakeIssue {
  createdAt: string;
  closedAt?: string;
  updatedAt?: string;
  isPull?: boolean;
}

export interface FakeRelease {
  id: number;
  tag: string;
  /** Absent for a draft. */
  publishedAt?: string;
  name?: string;
  body?: string;
  isPrerelease?: boolean;
}

export interface FakeJob {
  name: string;
  conclusion: string;
  /** The step in which it ended. */
  step?: string;
  /** That step's conclusion, if it is not the job's. */
  stepConclusion?: string;
  /** When it started and ended, in seconds after the run was created. By default it takes the first minute. */
  seconds?: [start: number, end: number];
  annotation?: string;
  /** A number is the status with which the API refuses it. Without one, the job has no log. */
  log?: FakeFile;
}

export interface FakeAttempt {
  /** Absent while it runs. */
  conclusion?: string;
  finishedAt?: string;
  jobs?: FakeJob[];
}

export interface FakeRun {
  id: number;
  workflowId: number;
  number: number;
  branch: string;
  event: string;
  commit: string;
  createdAt: string;
  /** Its `run-name`. */
  title?: string;
  author?: { name: string; email: string };
  actor?: string;
  isFromFork?: boolean;
  artifacts?: { name: string; content: Buffer | string }[];
  attempts: FakeAttempt[];
}

export interface FakeRepo {
  id: number;
  name: string;
  stars: number;
  /** The token may read its runs, but not start any. */
  isReadOnly?: boolean;
  description: string | null;
  isPrivate: boolean;
  createdAt: string;
  issues: FakeIssue[];
  /** If given, it is served in place of `issues`, with whole issues, pull requests and comments. */
  content?: FakeContent;
  /** Newest by creation first. */
  releases: FakeRelease[];
  /** Stars gained, by date. Without it the route does not exist, as on older servers. */
  history?: Record<string, number>;
  formerNames: string[];
  workflows: { id: number; name: string; state: string; path?: string }[];
  /** The branches that have been deleted. Every other name exists. */
  deletedBranches?: string[];
  /** True if the token may not read checks, as is so of every fine-grained token in a private repository. */
  hidesChecks?: boolean;
  /** True if lists leave it out, as they do for a token that is not authorized for single sign-on. */
  isUnlisted?: boolean;
  /** Oldest first. */
  runs: FakeRun[];
  /** If set, run listings show these outdated runs instead. */
  listedRuns?: FakeRun[];
  actionsErrorStatus?: 403 | 500;
  /** The routes under `/actions/` that fail. With status 200, the response has an invalid body. */
  brokenActions?: { route: RegExp; status: 200 | 500 };
  topics?: string[];
  /** The values of its custom properties. */
  properties?: Record<string, string | string[] | null>;
  /** The files of its default branch, by path. Set `pushedAt` when they change. */
  files?: Record<string, string>;
  pushedAt?: string;
  /** The status with which its files and its properties' own route are refused. */
  contentsErrorStatus?: 403 | 500;
  isFork?: boolean;
  isArchived?: boolean;
  areIssuesOff?: boolean;
  arePullsOff?: boolean;
  /** A GraphQL query that asks for it times out. */
  isSlow?: boolean;
  /** `null` makes GraphQL return null for the repository, with a transient error. */
  failure?: 404 | 451 | 403 | 'null';
}

export interface FakeUser {
  id: number;
  login: string;
  starred: FakeRepo[];
  organizations: string[];
}

/** The calls that have counted against one rate limit. `endsAt` is in epoch seconds. */
export interface FakeHour {
  endsAt: number;
  used: number;
}

export interface FakeInstallation {
  id: number;
  owner: string;
  /** Without this, the App is installed on all of the owner's repositories. */
  selected?: FakeRepo[];
  isSuspended?: boolean;
  /** True if its hourly rate limit is used up. */
  isSpent?: boolean;
  /** The number of tokens that have been created for it. */
  tokenCount: number;
  hour: FakeHour;
}

/** Who makes a call. All fields are absent if it has no token. */
export interface FakeCaller {
  /** True for the personal token, which sees every repository. */
  readonly isTokenOwner?: boolean;
  /** The user of an OAuth token. */
  readonly viewer?: FakeUser;
  readonly installation?: FakeInstallation;
}

export interface FakeGithubState {
  readonly url: string;
  readonly repos: Map<number, FakeRepo>;
  readonly users: FakeUser[];
  readonly tokenOwner: string;
  /** The organizations that have not approved the OAuth app. */
  readonly restrictedOrganizations: string[];
  readonly storage: FakeStorage;
  /** If set, searches for repositories time out after this many results. */
  readonly searchTimesOutAfter?: number;
  now(): Date;
}

export interface FakeResponse {
  readonly status?: number;
  readonly body?: unknown;
  readonly headers?: Record<string, string>;
  /** GitHub's id of the operation, used to validate the response. */
  readonly operation?: string;
}

export function isInstalledOn({ owner, selected }: FakeInstallation, repo: FakeRepo): boolean {
  return repo.name.toLowerCase().startsWith(`${owner.toLowerCase()}/`) && (selected?.includes(repo) ?? true);
}

/** An installation's token reads every public repository, and the private ones on which the App is installed. */
export function canSee({ isTokenOwner = false, installation }: FakeCaller, repo: FakeRepo): boolean {
  return !repo.isPrivate || isTokenOwner || (installation !== undefined && isInstalledOn(installation, repo));
}

export function toNodeId({ id }: { id: number }): string {
  return `R_${id}`;
}

export function parseNodeId(nodeId: string): number {
  return Number(nodeId.slice('R_'.length));
}

export function getUpdateTime({ updatedAt, closedAt, createdAt }: FakeIssue): number {
  return Date.parse(updatedAt ?? closedAt ?? createdAt);
}
