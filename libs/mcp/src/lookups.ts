import { ROUTES, type Ticket } from '@crowsnest/contracts';
import { ToolError } from './answer';
import type { Api } from './api';
import { parseId, parseIssueReference, parseRepoName, type IssueReference } from './references';
import { textArgument } from './tool';

interface Account {
  readonly login: string;
  readonly placeholder?: boolean;
}

/** The fields of GitHub's issue that the tools use. */
export interface Issue {
  readonly number: number;
  readonly title: string;
  readonly body: string | null;
  readonly state: 'open' | 'closed';
  readonly html_url: string;
  readonly user: Account;
  readonly labels: readonly { readonly name: string }[];
  readonly assignees: readonly Account[];
  readonly milestone: { readonly title: string } | null;
  readonly comments: number;
  readonly created_at: string;
  readonly pull_request?: { readonly merged_at: string | null };
}

export interface Comment {
  readonly body: string;
  readonly user: Account;
  readonly html_url: string;
  readonly created_at: string;
}

export interface FoundIssue {
  /** Its repository's name here, which for a mirror may not be the name on GitHub. */
  readonly repo: string;
  /** The parameters of its routes. */
  readonly params: readonly (string | number)[];
  readonly issue: Issue;
}

export const targetArgument = textArgument.describe(
  'A ticket, as its repository (`acme/api`), its id or its link; or an issue or pull request, as `acme/api#12` or its link.',
);

/** A mirrored author never passes for the local account of the same name. */
export function describeAccount({ login, placeholder }: Account): string {
  return placeholder ? `${login} (on GitHub)` : login;
}

/** Returns the repository's name instead, if it has no ticket. */
export async function findTicket(api: Api, input: string): Promise<Ticket | string> {
  if (parseIssueReference(input))
    throw new ToolError('That is an issue or a pull request, which get_issue reads. For a ticket, give `owner/repo`.');
  const id = parseId(input);
  const repo = parseRepoName(input);
  const byId = id === undefined ? undefined : await api.find(ROUTES.getTicket, { params: [id] });
  if (byId) return byId.mergedInto ? findTicket(api, byId.mergedInto) : byId;
  if (id || !repo)
    throw new ToolError(
      "There is no such ticket. Give a repository as `owner/repo`, or a ticket's id or link. list_red_repositories lists those that are red.",
    );

  // A name that has belonged to several repositories has several tickets.
  const { items } = await api.call(ROUTES.listTickets, { query: { repo } });
  const current = items.filter(({ mergedInto }) => !mergedInto);
  return current.find(({ status }) => status === 'open') ?? current[0] ?? repo;
}

export async function getTicket(api: Api, input: string): Promise<Ticket> {
  const found = await findTicket(api, input);
  if (typeof found !== 'string') return found;
  throw new ToolError(
    'This repository has no ticket, because no failure of it has been reported. Check its name. For an issue, give `owner/repo#12`.',
  );
}

/** A name means the repository that has it here, or else its mirror. A link to GitHub means only the mirror. */
export async function getIssue(api: Api, { repo, number, host }: IssueReference): Promise<FoundIssue> {
  const local = host === undefined ? await findIssue(api, repo, number) : undefined;
  if (local) return local;
  const isLocalName = host === undefined && Boolean(await api.find(ROUTES['repos/get'], { params: repo.split('/') }));
  const mirror = isLocalName ? null : (await api.call(ROUTES.lookUpMirror, { query: { repo, host } })).mirror;
  const mirrored = mirror && (await findIssue(api, mirror.repo, number));
  if (mirrored) return mirrored;
  throw new ToolError(
    isLocalName || mirror
      ? 'The repository has no issue or pull request with this number. Use search to find it.'
      : 'Crowsnest neither hosts nor mirrors this repository, or this token may not see it. Check its name, or use search. An admin can add it with `crowsnest mirror`.',
  );
}

/** Finds the issue that the input names, or the discussion of the ticket that it names. */
export async function getIssueOrDiscussion(api: Api, input: string): Promise<FoundIssue> {
  const reference = parseIssueReference(input);
  if (reference) return getIssue(api, reference);
  if (!parseId(input) && !parseRepoName(input))
    throw new ToolError('Give an issue as `owner/repo#12` or as its link, or a ticket as `owner/repo`.');
  const { discussion } = await getTicket(api, input);
  if (!discussion) throw new ToolError("The ticket's discussion is still being created. Try again in a few seconds.");
  return getIssue(api, discussion);
}

async function findIssue(api: Api, repo: string, number: number): Promise<FoundIssue | undefined> {
  const params = [...repo.split('/', 2), number];
  const issue = (await api.find(ROUTES['issues/get'], { params })) as Issue | undefined;
  return issue && { repo, params, issue };
}
