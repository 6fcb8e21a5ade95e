/** Turns events and snapshots into entries. */
import {
  getTicketText,
  MENTION_PATTERN,
  parsePlaceholder,
  toTerms,
  type ContentEvent,
  type DiagnosisUpdated,
  type SearchableDiagnosis,
  type SnapshotItem,
  type Ticket,
} from '@crowsnest/contracts';
import { uniq } from 'es-toolkit';
import type { Entry, MainFacts, NameFacts, RepositoryFacts } from './entry';
import { keys } from './keys';
import { joinWords, normalizeName, terms, toPersonTerms } from './terms';

type Part<Name extends keyof SnapshotItem> = NonNullable<SnapshotItem[Name]>;

/** An earlier release's events lack most of the text, so they must never replace what a snapshot has brought. */
const INCOMPLETE_VERSION_OFFSET = -(2 ** 40);
const MARKDOWN_CODE = /```[^]*?(?:```|$)|`[^`\n]*`/g;

export function fromContentEvent({ type, subjectsequence: version, data }: ContentEvent): Entry[] {
  const { repository, thread, comment, label, milestone, reaction } = data;
  if (!repository) return [];
  const repoId = repository.id;
  const isDeletion = type.endsWith('.deleted.v1');
  if (type === 'crowsnest.repository.deleted.v1') return [{ key: keys.repository(repoId), version, facts: null }];

  const changed = fromSnapshotItem({ version, repoId, thread, comment, label, milestone });
  const entries = isDeletion ? changed.map(({ key }): Entry => ({ key, version, facts: null })) : changed;
  if (reaction?.counts && reaction.commentId === null) {
    const key = keys.reactions(keys.thread(repoId, reaction.number));
    entries.push({ key, version, facts: { type: 'reactions', reactionCounts: reaction.counts } });
  }
  return [fromRepository(repository, version), ...entries];
}

export function fromDiagnosisEvent({ subjectsequence: version, time, data }: DiagnosisUpdated): Entry {
  if (data.searchable) return fromDiagnosis(data.searchable, version);
  const { id, headline, lines } = data.diagnosis;
  const partial = { id, headline, repo: data.repo, text: lines.join('\n'), createdAt: time, updatedAt: time };
  return fromDiagnosis(partial, version + INCOMPLETE_VERSION_OFFSET);
}

export function fromSnapshotItem({ version, repoId = 0, ...item }: SnapshotItem): Entry[] {
  const { repository, label, milestone, thread, comment, ticket, diagnosis } = item;
  const fromName = (type: NameFacts['type'], id: number, name: string): Entry => ({
    key: keys.name(repoId, id),
    version,
    facts: { type, name: normalizeName(name) },
  });
  return [
    repository && fromRepository(repository, version),
    label && fromName('label', label.id, label.name),
    milestone && fromName('milestone', milestone.id, milestone.title),
    thread && fromThread(repoId, thread, version),
    comment && fromComment(repoId, comment, version),
    ticket && fromTicket(ticket),
    diagnosis && fromDiagnosis(diagnosis, version),
  ].filter((entry) => entry !== undefined);
}

export function fromTicket(ticket: Ticket): Entry {
  const { id, version, status, assignee, episode } = ticket;
  const key = keys.main(keys.ticket(id));
  if (ticket.mergedInto) return { key, version, facts: null };
  const facts: MainFacts = {
    type: 'main',
    kind: 'ticket',
    terms: [
      terms.flag(status === 'open' ? 'open' : 'closed'),
      ...toRepoTerms(ticket.repo),
      ...toAssigneeTerms(assignee ? [assignee] : []),
    ],
    created: Date.parse(ticket.createdAt),
    updated: Date.parse(ticket.updatedAt),
    closed: status === 'done' && episode?.resolvedAt ? Date.parse(episode.resolvedAt) : undefined,
  };
  return { key, version, facts, title: toWords(ticket.title), body: toWords(getTicketText(ticket)) };
}

function fromRepository({ id, fullName, language, isPrivate, isArchived }: Part<'repository'>, version: number): Entry {
  const facts: RepositoryFacts = {
    type: 'repository',
    owner: getOwner(fullName),
    language: language && normalizeName(language),
    private: isPrivate,
    archived: isArchived,
  };
  return { key: keys.repository(id), version, facts };
}

function fromThread(repoId: number, thread: Part<'thread'>, version: number): Entry {
  const {
    status,
    stateReason,
    author,
    labels,
    labelIds = [],
    milestone,
    pull,
    createdAt,
    updatedAt,
    closedAt,
  } = thread;
  const body = thread.text ?? thread.excerpt ?? '';
  const closed = closedAt ? Date.parse(closedAt) : undefined;
  const facts: MainFacts = {
    type: 'main',
    kind: thread.isPull ? 'pr' : 'issue',
    terms: [
      terms.id(repoId),
      terms.flag(status === 'open' ? 'open' : 'closed'),
      status === 'merged' && terms.flag('merged'),
      pull?.isDraft && terms.flag('draft'),
      thread.isLocked && terms.flag('locked'),
      stateReason && terms.name('reason', stateReason),
      pull && terms.name('base', pull.base),
      pull && terms.name('head', pull.head),
      ...toPersonTerms('author', author),
      ...toAssigneeTerms(thread.assignees),
      ...toMentionTerms(body, author),
    ].filter((term) => typeof term === 'string'),
    created: Date.parse(createdAt),
    updated: Date.parse(updatedAt ?? createdAt),
    closed,
    merged: status === 'merged' ? closed : undefined,
    names: [
      ...labelIds.map((id, index) => ({ type: 'label' as const, id, name: normalizeName(labels[index] ?? '') })),
      ...(milestone ? [{ type: 'milestone' as const, id: milestone.id, name: normalizeName(milestone.title) }] : []),
    ],
    reactionCounts: thread.reactionCounts,
  };
  return {
    key: keys.main(keys.thread(repoId, thread.number)),
    version: updatedAt ? version : version + INCOMPLETE_VERSION_OFFSET,
    facts,
    title: toWords(thread.title),
    body: toWords(body),
  };
}

function fromComment(repoId: number, comment: Part<'comment'>, version: number): Entry {
  const { id, number, author, createdAt, path } = comment;
  const text = comment.text ?? comment.excerpt ?? '';
  return {
    key: keys.comment(keys.thread(repoId, number), id),
    version: createdAt ? version : version + INCOMPLETE_VERSION_OFFSET,
    facts: {
      type: 'comment',
      terms: [...toPersonTerms('commenter', author), ...toMentionTerms(text, author)],
      created: createdAt ? Date.parse(createdAt) : 0,
      isOnLine: path !== null,
    },
    comments: toWords(`${text}\n${path ?? ''}`),
  };
}

function fromDiagnosis(
  { id, repo, headline, text, createdAt, updatedAt }: SearchableDiagnosis,
  version: number,
): Entry {
  const created = Date.parse(createdAt);
  const updated = Date.parse(updatedAt);
  return {
    key: keys.main(keys.diagnosis(id)),
    version,
    facts: { type: 'main', kind: 'diagnosis', terms: toRepoTerms(repo), created, updated },
    title: toWords(headline ?? ''),
    body: toWords(text),
  };
}

function toWords(text: string): string {
  return joinWords(toTerms(text));
}

function getOwner(repo: string): string {
  return normalizeName(repo.split('/')[0] ?? '');
}

function toRepoTerms(repo: string): string[] {
  return [terms.name('repo', repo), terms.name('owner', getOwner(repo))];
}

function toAssigneeTerms(assignees: readonly string[]): string[] {
  return assignees.flatMap((login) => [terms.has('assignee'), ...toPersonTerms('assignee', login)]);
}

/** What a placeholder wrote on GitHub mentions GitHub's accounts, and not the local ones. */
function toMentionTerms(markdown: string, author: string): string[] {
  if (!markdown.includes('@')) return [];
  const logins = uniq(
    [...markdown.replace(MARKDOWN_CODE, ' ').matchAll(MENTION_PATTERN)].map(([, login = '']) => login),
  );
  return logins.flatMap((login) =>
    parsePlaceholder(author) ? terms.name('mentions', login) : toPersonTerms('mentions', login),
  );
}
