/** Checks a tracker's settings, and presents them. */
import {
  isSameName,
  parseRepo,
  validationError,
  type FieldError,
  type Tracker,
  type TrackerPatch,
  parseDuration,
  type TrackerRule,
} from '@crowsnest/contracts';
import type { StoredTracker } from '@crowsnest/entities';
import { isLinkLocal } from '@crowsnest/http';
import { pickBy } from 'es-toolkit';
import { isDeepStrictEqual } from 'node:util';

export const GITHUB_URL = 'https://github.com';

/** Crowsnest sets these itself, and needs them to find an issue again. */
const OWN_FIELDS = ['project', 'issuetype', 'summary', 'description', 'labels', 'title', 'body'];

export function applyTrackerPatch(
  before: StoredTracker,
  patch: TrackerPatch,
  all: readonly StoredTracker[],
  now: string,
): StoredTracker {
  const merged = { ...before, ...patch };
  if (all.some(({ id, name }) => id !== before.id && isSameName(name, merged.name)))
    throw validationError([{ field: 'name', message: 'is taken by another tracker' }], 'name-taken');
  const project = parseProject(merged);
  const errors = findErrors(merged, project);
  if (errors.length > 0 || !project) throw validationError(errors);
  const rule = merged.rule && withoutEmptyFilters(merged.rule);
  const keepsRule = before.isEnabled && isDeepStrictEqual(toComparable(before.rule), toComparable(rule));
  return { ...merged, project, rule, ruleSince: keepsRule ? before.ruleSince : now, revision: before.revision + 1 };
}

function withoutEmptyFilters({ redFor, ...filters }: TrackerRule): TrackerRule {
  return { redFor, ...pickBy(filters, (filter) => Boolean(filter?.length)) };
}

/** A rule that is only written another way must go on applying to the tickets that are red already. */
function toComparable(rule: TrackerRule | null): unknown {
  const toSet = (filter: readonly string[] | null | undefined): Set<string> =>
    new Set(filter?.map((value) => value.toLowerCase()));
  return rule && [parseDuration(rule.redFor), toSet(rule.priorities), toSet(rule.teams), toSet(rule.repos)];
}

function parseProject({ kind, project }: StoredTracker): string | undefined {
  if (kind !== 'github') return /^[a-z]\w*$/i.test(project) ? project.toUpperCase() : undefined;
  const name = parseRepo(project)?.name;
  return name && /^[\w-]+\/(?!\.+$)[\w.-]+$/.test(name) ? name : undefined;
}

function findErrors(tracker: StoredTracker, project: string | undefined): FieldError[] {
  const { kind, url, email, labels, fields, issueType, closeTransition, allowPublic } = tracker;
  const isJira = kind !== 'github';
  const ownField = OWN_FIELDS.find((field) => Object.hasOwn(fields, field));
  const checks: [field: string, isWrong: unknown, message: string][] = [
    ['url', !url, 'is required for Jira'],
    ['url', url && isLinkLocal(new URL(url).hostname), 'must not be a link-local address'],
    ['project', !project, isJira ? "must be a project's key, such as OPS" : 'must be a repository, as owner/name'],
    ['email', kind === 'jira' && !email, 'is required for Jira Cloud. For Data Center, use the kind jira-data-center'],
    ['email', kind !== 'jira' && email, 'is only for Jira Cloud'],
    ['labels', isJira && labels.some((label) => /\s/.test(label)), 'must not hold spaces in Jira'],
    ['fields', ownField, `must not hold ${ownField}, which Crowsnest sets`],
    ['issueType', !isJira && issueType, 'is only for Jira'],
    ['closeTransition', !isJira && closeTransition, 'is only for Jira'],
    ['allowPublic', isJira && allowPublic, 'is only for GitHub'],
  ];
  return checks.filter(([, isWrong]) => isWrong).map(([field, , message]) => ({ field, message }));
}

export function toMemberTracker({ id, name, kind, project, isEnabled }: StoredTracker): Tracker {
  return { id, name, kind, project, isEnabled };
}

export function toAdminTracker(tracker: StoredTracker, error: string | null): Tracker {
  return { id: tracker.id, ...getTrackerSettings(tracker), createdAt: tracker.createdAt, error };
}

/** Only the token is left out. */
export function getTrackerSettings(tracker: StoredTracker): Omit<Tracker, 'id'> {
  const { name, kind, project, isEnabled, url, email, issueType, labels, fields } = tracker;
  const { onFixed, closeTransition, allowPublic, rule } = tracker;
  return {
    name,
    kind,
    project,
    isEnabled,
    url,
    email,
    issueType,
    labels,
    fields,
    onFixed,
    closeTransition,
    allowPublic,
    rule,
  };
}

/**
 * Reads a key or a URL as people paste it. The issue must be in the tracker's project, because a member could otherwise
 * comment wherever the admin's token may.
 */
export function parseIssueKey({ kind, project }: StoredTracker, input: string): string {
  const isGithub = kind === 'github';
  const forms = isGithub
    ? [/^()#?(\d+)$/, /^(\S+)#(\d+)$/, /\/([^/]+\/[^/]+)\/issues\/(\d+)/]
    : [/^()(\d+)$/, /(?:^|\/|selectedIssue=)([a-z]\w*)-(\d+)(?=$|[?#&]|\/$)/i];
  const [, given, number] = forms.map((form) => form.exec(input)).find(Boolean) ?? [];
  const prefix = project + (isGithub ? '#' : '-');
  if (number && (!given || isSameName(given, project))) return prefix + number;
  throw validationError([
    { field: 'key', message: `must be the key or URL of an issue in ${project}, such as ${prefix}12` },
  ]);
}
