/** Finds the repository that a run or an event belongs to. The producer's id takes precedence over the name. */
import { isRepoAllowed, type RepoUpdate, type Run } from '@crowsnest/contracts';
import { RuleSet } from '../policy/rule-set';
import { findWorkflow } from '../workflows/matching';
import { getRank, getRunTime, isOlder } from '../workflows/ranking';
import { hasName, haveIdsFromSameHost, toIdAlias, toNameAlias } from './aliases';
import { adoptName, confirmName, hasLostName, moveName } from './rename';
import { createRepo, type Repo } from './repo';
import type { UnitOfWork } from './unit-of-work';

export interface IdentifyRequest {
  /** They all have the same name, id and token patterns. */
  readonly runs: readonly [Run, ...Run[]];
  readonly hasCounted: (repo: Repo, run: Run) => boolean;
  readonly rules: RuleSet;
  /** The id to use if the repository turns out to be new. */
  readonly newId: string;
  readonly now: number;
}

/** Returns the id of the runs' repository, which it creates, renames or merges if necessary. */
export function identifyRepo(unit: UnitOfWork, request: IdentifyRequest): string {
  const [run] = request.runs;
  const byId = unit.findRepoByAlias(toIdAlias(run));
  const byName = unit.findRepoByAlias(toNameAlias(run.repo));
  // A token that is limited to some names must not reach another repository through its id or a former name.
  const isAllowed = (repo: Repo): boolean => isRepoAllowed(run.allowedRepos, repo.identity.name);

  if (byId && isAllowed(byId)) return identifyByKnownId(unit, request, byId, byName);

  const unknownId = byId ? undefined : toIdAlias(run);
  if (unknownId) return identifyByUnknownId(unit, request, unknownId, byName);
  if (byName && isAllowed(byName)) {
    adoptSpelling(unit, byName, run.repo);
    return byName.id;
  }

  unit.addRepo(createRepo(request.newId, run.repo));
  moveName(unit, run.repo, byName, request.newId, request.now);
  return request.newId;
}

/** Finds the repository that an event from its host is about. It changes nothing. */
export function findRepo(unit: UnitOfWork, event: RepoUpdate): Repo | undefined {
  const idAlias = toIdAlias(event);
  const byName = unit.findRepoByAlias(toNameAlias(event.repo));
  return unit.findRepoByAlias(idAlias) ?? (byName && canBeSame(byName, event.repo, idAlias) ? byName : undefined);
}

/** Renames the repository that has the event's id, unless it is unknown or something newer has named it. */
export function followRename(unit: UnitOfWork, event: RepoUpdate, rules: RuleSet, now: number): void {
  const repo = unit.findRepoByAlias(toIdAlias(event));
  if (!repo || getRunTime(event) < repo.identity.namedAt) return;
  adoptName(unit, repo, event, rules, now);
}

/** Creates a repository that has never reported, unless its name is known. */
export function ensureRepo(unit: UnitOfWork, name: string, newId: string): void {
  if (unit.findRepoByAlias(toNameAlias(name))) return;
  unit.addRepo(createRepo(newId, name));
  unit.assignAlias(toNameAlias(name), newId);
}

function identifyByUnknownId(
  unit: UnitOfWork,
  { runs, newId, now }: IdentifyRequest,
  idAlias: string,
  byName: Repo | undefined,
): string {
  const newest = getNewest(runs);
  const isKnownByName = byName && canBeSame(byName, newest.repo, idAlias);
  const id = isKnownByName ? byName.id : newId;
  if (isKnownByName) {
    adoptSpelling(unit, byName, newest.repo);
  } else {
    unit.addRepo(createRepo(id, newest.repo));
    if (byName && !hasLostName(byName, newest)) unit.addNamesake(toNameAlias(newest.repo), id);
    else moveName(unit, newest.repo, byName, id, now);
  }
  unit.assignAlias(idAlias, id);
  confirmName(unit, id, newest);
  return id;
}

/** Only a run that is new, and newer than what is known, can rename a repository. */
function identifyByKnownId(
  unit: UnitOfWork,
  { runs, hasCounted, rules, now }: IdentifyRequest,
  repo: Repo,
  byName: Repo | undefined,
): string {
  const [first, ...rest] = runs.filter((run) => isNewerThanState(run, repo) && !hasCounted(repo, run));
  if (first) return adoptName(unit, repo, getNewest([first, ...rest]), rules, now);

  // This may be a former name, under which reports without an id can still arrive.
  if (!byName) unit.assignAlias(toNameAlias(runs[0].repo), repo.id);
  return repo.id;
}

/** A rule or an upload can name a repository before it reports. Its first run decides the letter case. */
function adoptSpelling(unit: UnitOfWork, repo: Repo, name: string): void {
  const hasReported = repo.ci.workflows.length > 0 || unit.findTicket(repo.id) !== undefined;
  if (!hasReported && hasName(repo, name) && repo.identity.name !== name) unit.updateIdentity(repo.id, { name });
}

/** Tests whether a repository that was found by name can be the one that has this id. */
function canBeSame(repo: Repo, name: string, idAlias: string | undefined): boolean {
  return hasName(repo, name) && !(idAlias && haveIdsFromSameHost(repo.identity.aliases, [idAlias]));
}

function getNewest(runs: readonly [Run, ...Run[]]): Run {
  return runs.reduce((newest, run) => (getRunTime(run) < getRunTime(newest) ? newest : run));
}

function isNewerThanState(run: Run, { identity, ci }: Repo): boolean {
  const workflow = findWorkflow(ci.workflows, run);
  return getRunTime(run) >= identity.namedAt && !(workflow && isOlder(getRank(run), workflow.runs[0]));
}
