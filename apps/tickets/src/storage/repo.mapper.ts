/** A repository's state is stored as one flat JSON document. `Repo` groups its fields by the rules that own them. */
import { parseStored, storedRepoSchema, type StoredRepo } from '@crowsnest/entities';
import type { Repo } from '../domain/repo/repo';

export function parseRepo({ id, version, state }: { id: string; version: number; state: string }): Repo {
  const {
    name,
    namedAt,
    aliases,
    mergedInto,
    silences,
    answered,
    memory,
    brokenSince,
    lastRecovery,
    hasNeverHadTeam,
    tallies,
    timerAt,
    ticketVersion,
    mergeTargetVersion,
    ...ci
  } = parseStored(storedRepoSchema, state);
  const { bequests, ...seenRuns } = memory;
  return {
    id,
    version,
    identity: { name, namedAt, aliases, mergedInto },
    ci: { missedRuns: silences, ...ci },
    lastAnsweredRequest: answered,
    seenRuns: { inheritedPages: bequests, ...seenRuns },
    statistics: { brokenSince, lastRecovery, hasNeverHadTeam, tallies },
    timerAt,
    ticketVersion,
    mergeTargetVersion,
  };
}

export type LinkedVersions = Pick<Repo, 'ticketVersion' | 'mergeTargetVersion'>;

export function serializeRepo(
  { identity, ci, seenRuns, statistics, lastAnsweredRequest, timerAt }: Repo,
  { ticketVersion, mergeTargetVersion }: LinkedVersions,
): string {
  const { recent, recentSince, pages, highestRunId, highestSealedRunId, inheritedPages, firstOrigins } = seenRuns;
  const { missedRuns, ...otherCiFields } = ci;
  const memory = {
    recent,
    recentSince,
    pages,
    highestRunId,
    highestSealedRunId,
    bequests: inheritedPages,
    firstOrigins,
  };
  const renamed = {
    silences: missedRuns,
    answered: lastAnsweredRequest,
    memory,
    timerAt,
    ticketVersion,
    mergeTargetVersion,
  };
  // On Node 20, `Object.assign` is several times as fast as spreading.
  const stored: StoredRepo = Object.assign(renamed, identity, otherCiFields, statistics);
  return JSON.stringify(stored);
}
