/** Tests the summaries of threads against the filters of a search. */
import {
  getShownLogin,
  listSearchTerms,
  parsePlaceholder,
  type ResolvedSearchNames,
  type SearchExpression,
  type SearchFlag,
  type SearchNameField,
  type SearchQuery,
} from '@crowsnest/contracts';
import type { Label, Milestone, Repository, ThreadSummary } from '@crowsnest/entities';
import { getMentionedOnGithub, getMentionedUsers } from '../../summaries/thread-summary';
import type { ThreadFilter } from '../../threads/thread-filters';

/** What a filter needs to know beside a summary. */
export interface SearchedRepo {
  readonly repo: Repository;
  readonly names: ResolvedSearchNames;
  readonly labels: readonly Label[];
  readonly milestones: readonly Milestone[];
  /** The assignees whose accounts have not been deleted. */
  readonly activeAssignees: ReadonlySet<string>;
}

const SORTS: readonly string[] = ['created', 'updated', 'comments'];

/** Summaries have no text, no reactions, and none of a mirror's commenters. */
export function canMatchSummaries({ expression, order }: SearchQuery, repos: readonly Repository[]): boolean {
  const needsIndex = (term: SearchExpression): boolean =>
    term.type === 'text' ||
    (term.type === 'count' && term.field !== 'comments') ||
    (term.type === 'name' && term.field === 'commenter' && repos.some((repo) => repo.is_imported));
  return SORTS.includes(order?.by ?? 'created') && !listSearchTerms(expression).some(needsIndex);
}

export function createSummaryFilter(expression: SearchExpression, searched: SearchedRepo): ThreadFilter {
  switch (expression.type) {
    case 'and':
    case 'or': {
      const filters = expression.operands.map((operand) => createSummaryFilter(operand, searched));
      const method = expression.type === 'and' ? 'every' : 'some';
      return (summary) => filters[method]((filter) => filter(summary));
    }
    case 'not': {
      const filter = createSummaryFilter(expression.operand, searched);
      return (summary) => !filter(summary);
    }
    case 'is':
      return (summary) => hasFlag(summary, expression.flag, searched.repo);
    case 'name':
    case 'has':
      return createNameFilter(expression, searched);
    case 'time':
      return (summary) => isInRange(Date.parse(getTime(summary, expression.field) ?? ''), expression);
    case 'count':
      return ({ comments = 0 }) => isInRange(comments, expression);
    case 'text':
      throw new Error('A summary has no text to search');
  }
}

function hasFlag({ pull, status, isLocked }: ThreadSummary, flag: SearchFlag, repo: Repository): boolean {
  switch (flag) {
    case 'issue':
    case 'pr':
      return (pull !== undefined) === (flag === 'pr');
    case 'open':
    case 'merged':
      return status === flag;
    case 'closed':
      return status !== 'open';
    case 'draft':
      return pull?.isDraft === true;
    case 'locked':
      return isLocked === true;
    case 'private':
      return repo.is_private;
    case 'archived':
      return repo.is_archived;
    case 'ticket':
    case 'diagnosis':
      return false;
  }
}

/** Without a `value`, any label, milestone or assignee matches. */
function createNameFilter(
  { field, value: wanted, isViewer }: { field: SearchNameField; value?: string; isViewer?: true },
  { repo, names, labels, milestones, activeAssignees }: SearchedRepo,
): ThreadFilter {
  const isWanted = (name: string | undefined): boolean => wanted === undefined || name?.toLowerCase() === wanted;
  const isPurged = names.purgedLogins.includes(wanted ?? '');
  const isWantedUser = (stored: string): boolean =>
    parsePlaceholder(stored) ? !isViewer && isWanted(getShownLogin(stored)) : !isPurged && isWanted(stored);
  switch (field) {
    case 'repo':
      return () => names.repos.some(({ name, id }) => name === wanted && id === repo.id);
    case 'owner':
    case 'language':
      return () => isWanted(repo[field]);
    case 'author':
      return ({ author }) => isWantedUser(author);
    case 'assignee':
      return ({ assignees = [] }) => assignees.some((login) => activeAssignees.has(login) && isWantedUser(login));
    case 'mentions':
      return (summary) =>
        (!isPurged && getMentionedUsers(summary).some(isWanted)) ||
        (!isViewer && getMentionedOnGithub(summary).some(isWanted));
    case 'commenter':
      return ({ commenters = [] }) => commenters.some(([login]) => isWantedUser(login));
    case 'label': {
      const ids = new Set(labels.filter(({ name }) => isWanted(name)).map(({ id }) => id));
      return ({ labelIds = [] }) => labelIds.some((id) => ids.has(id));
    }
    case 'milestone': {
      const ids = new Set(milestones.filter(({ title }) => isWanted(title)).map(({ id }) => id));
      return ({ milestoneId }) => milestoneId !== undefined && ids.has(milestoneId);
    }
    case 'base':
    case 'head':
      return ({ pull }) => isWanted(pull?.[field]);
    case 'reason':
      return ({ stateReason }) => isWanted(stateReason);
  }
}

function getTime(summary: ThreadSummary, field: 'created' | 'updated' | 'closed' | 'merged'): string | undefined {
  if (field === 'merged') return summary.status === 'merged' ? summary.closedAt : undefined;
  return summary[`${field}At`];
}

function isInRange(value: number, { min = -Infinity, max = Infinity }: { min?: number; max?: number }): boolean {
  return value >= min && value <= max;
}
