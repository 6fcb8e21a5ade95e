/** Renames repositories, moves a name from one to another, and merges two that turn out to be the same. */
import { isRed, type RepoUpdate, type Run } from '@crowsnest/contracts';
import { inheritPages, sealRecentKeys } from '../deduplication/seen-runs';
import { RuleSet } from '../policy/rule-set';
import { decide } from '../ticket/decide';
import { getRedWorkflows } from '../ticket/red-workflows';
import { getCause, mergeTicket, renameTicket, reopenTicket } from '../ticket/ticket-changes';
import { limitWorkflows } from '../ticket/workflow-limits';
import { getRunTime } from '../workflows/ranking';
import { mergeWorkflowLists } from '../workflows/workflow-state';
import { appendAliases, getAliases, hasName, haveIdsFromSameHost, toNameAlias } from './aliases';
import { applyDecision } from './apply-decision';
import { toState, type Repo } from './repo';
import type { UnitOfWork } from './unit-of-work';

/** A run, or an event from the host, that shows which name an id had at one time. */
type NamingEvent = RepoUpdate & Pick<Run, 'finishedAt' | 'reportedBy' | 'isBaseline'>;

/** Gives the repository the event's name. Returns its id, or the id of the repository that it was merged into. */
export function adoptName(unit: UnitOfWork, repo: Repo, event: NamingEvent, rules: RuleSet, now: number): string {
  const name = event.repo;
  const byName = unit.findRepoByAlias(toNameAlias(name));
  const other = byName?.id === repo.id ? undefined : byName;
  if (other && hasName(other, name) && !haveIdsFromSameHost(other.identity.aliases, repo.identity.aliases)) {
    return mergeRepos(unit, repo, other, event, rules, now);
  }

  renameRepo(unit, repo.id, event);
  if (!other || hasLostName(other, event)) moveName(unit, name, other, repo.id, now);
  else if (!hasName(repo, name)) unit.addNamesake(toNameAlias(name), repo.id);
  return repo.id;
}

/** Tests whether an event about another repository shows that `holder` no longer has the event's name. */
export function hasLostName(holder: Repo, event: NamingEvent): boolean {
  return !hasName(holder, event.repo) || getRunTime(event) >= holder.identity.namedAt;
}

export function confirmName(unit: UnitOfWork, id: string, event: NamingEvent): void {
  const namedAt = getRunTime(event);
  if (namedAt > unit.getRepo(id).identity.namedAt) unit.updateIdentity(id, { namedAt });
}

/** Makes the name lead to the repository `toId`, and no longer to `from`. */
export function moveName(unit: UnitOfWork, name: string, from: Repo | undefined, toId: string, now: number): void {
  const alias = toNameAlias(name);
  if (from) {
    unit.updateIdentity(from.id, { aliases: from.identity.aliases.filter((held) => held !== alias) });
    shareSeenRuns(unit, from.id, toId, { onlyByName: true, now });
  }
  unit.assignAlias(alias, toId);
}

function renameRepo(unit: UnitOfWork, id: string, event: NamingEvent): void {
  confirmName(unit, id, event);
  if (hasName(unit.getRepo(id), event.repo)) return;
  unit.updateIdentity(id, { name: event.repo });
  const ticket = unit.findTicket(id);
  if (ticket) unit.addTicketChange(renameTicket(ticket, event.repo, getCause(event)));
}

/**
 * A renamed repository is already known under its new name, from reports that had no id. The ticket under the new name
 * continues, unless only the other repository has a ticket.
 */
function mergeRepos(
  unit: UnitOfWork,
  renamed: Repo,
  byNewName: Repo,
  event: NamingEvent,
  rules: RuleSet,
  now: number,
): string {
  const keepsRenamed = unit.findTicket(renamed.id) && !unit.findTicket(byNewName.id);
  const [target, source] = keepsRenamed ? [renamed, byNewName] : [byNewName, renamed];
  const sourceTicket = unit.findTicket(source.id);
  const targetTicket = unit.findTicket(target.id);
  if (sourceTicket) unit.addTicketChange(mergeTicket(sourceTicket, target.id, getCause(event)));
  // Nobody has resolved the failures that the target takes over.
  if (sourceTicket?.status === 'open' && targetTicket?.status === 'done') {
    unit.addTicketChange(reopenTicket(targetTicket, getCause(event)));
  }

  shareSeenRuns(unit, source.id, target.id, { onlyByName: false, now });
  unit.updateIdentity(source.id, { mergedInto: target.id, aliases: [] });
  unit.updateRepo(source.id, { ci: { ...source.ci, workflows: [] } });
  unit.updateRepo(target.id, {
    ci: {
      ...target.ci,
      workflows: limitWorkflows({
        ...target.ci,
        workflows: mergeWorkflowLists(target.ci.workflows, source.ci.workflows),
      }),
      workflowList: target.ci.workflowList ?? source.ci.workflowList,
      ...(source.ci.diagnoses && { diagnoses: [...source.ci.diagnoses, ...(target.ci.diagnoses ?? [])] }),
      ...(source.ci.causeLinks && { causeLinks: [...source.ci.causeLinks, ...(target.ci.causeLinks ?? [])] }),
    },
  });
  renameRepo(unit, target.id, event);
  for (const alias of getAliases(event)) unit.assignAlias(alias, target.id);
  unit.updateIdentity(target.id, { aliases: appendAliases(unit.getRepo(target.id), source.identity.aliases) });
  showMergedFailures(unit, target.id, event, rules, now);
  return target.id;
}

/**
 * A merge resolves one ticket, so the other must turn red in the same transaction, or a gate would find neither red. It
 * is not turned green here, because the run that caused the merge is applied afterwards, and may be a failure.
 */
function showMergedFailures(unit: UnitOfWork, id: string, event: NamingEvent, rules: RuleSet, now: number): void {
  const state = toState(unit.getRepo(id), rules, unit.findTicket(id));
  if (isRed(state.ticket) || getRedWorkflows(state).length === 0) return;
  const isoNow = new Date(now).toISOString();
  applyDecision(unit, decide(state, { type: 'applyPolicy', cause: getCause(event), now: isoNow }), isoNow);
}

/** A run that the source has counted may be delivered again, and would then reach the target. */
function shareSeenRuns(
  unit: UnitOfWork,
  sourceId: string,
  targetId: string,
  { onlyByName, now }: { onlyByName: boolean; now: number },
): void {
  const { seenRuns, newPages } = sealRecentKeys(sourceId, unit.getRepo(sourceId).seenRuns);
  unit.runPages.push(...newPages);
  unit.updateRepo(sourceId, { seenRuns });
  unit.updateRepo(targetId, {
    seenRuns: inheritPages(unit.getRepo(targetId), unit.getRepo(sourceId), onlyByName, now),
  });
}
