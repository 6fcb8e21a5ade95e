/** A repository's state is stored as one flat JSON document. `Repo` groups its fields by the rules that own them. */
import { parseStored, storedRepoSchema, type StoredRepo } from '@crowsnest/entities';
import type { Repo } from '../domain/repo/repo';

export function parseRepo({ id, version, state }: { id: string; version: number; state: string }): Repo {
  const { name, namedAt, aliases, mergedInto, silences, answered, memory, brokenSince, tallies, timerAt, ...ci } =
    parseStored(storedRepoSchema, state);
  const { bequests, ...seenRuns } = memory;
  return {
    id,
    version,
    identity: { name, namedAt, aliases, mergedInto },
    ci: { missedRuns: silences, ...ci },
    lastAnsweredRequest: answered,
    seenRuns: { inheritedPages: bequests, ...seenRuns },
    statistics: { brokenSince, tallies },
    timerAt,
  };
}

export function serializeRepo(repo: Repo): string {
  const { missedRuns, ...ci } = repo.ci;
  const { inheritedPages, ...seenRuns } = repo.seenRuns;
  const stored: StoredRepo = {
    silences: missedRuns,
    answered: repo.lastAnsweredRequest,
    memory: { bequests: inheritedPages, ...seenRuns },
    timerAt: repo.timerAt,
    ...repo.identity,
    ...ci,
    ...repo.statistics,
  };
  return JSON.stringify(stored);
}
