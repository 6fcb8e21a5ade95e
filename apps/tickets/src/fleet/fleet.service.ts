import {
  ALL_REPOS,
  CursorCodec,
  isRepoAllowed,
  isSameName,
  LIMITS,
  NOBODY,
  toFingerprint,
  type FleetQuery,
  type FleetRepo,
  type Page,
} from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { Injectable } from '@nestjs/common';
import { chunk, keyBy } from 'es-toolkit';
import type { ResolvedQuery } from '../domain/lists/filters';
import { planKeyPrefixes } from '../domain/lists/name-prefixes';
import { RuleSet } from '../domain/policy/rule-set';
import { presentFleetRepo } from '../domain/repo/fleet-repo';
import { toState } from '../domain/repo/repo';
import { REPOS_PER_BATCH, ReposStore, type RepoListing } from '../storage/repos.store';
import { RulesStore } from '../storage/rules.store';

const cursors = new CursorCodec('fleet', sortKeySchema);

@Injectable()
export class FleetService {
  constructor(
    private readonly repos: ReposStore,
    private readonly rules: RulesStore,
  ) {}

  async list(query: FleetQuery & Pick<ResolvedQuery, 'anyTeam'>): Promise<Page<FleetRepo>> {
    const { status, limit, team, anyTeam } = query;
    const teams = team ? [team] : anyTeam;
    const rules = await this.rules.getCurrent();
    const { listed, stoppedAt } = await this.findCandidates(query, teams, rules);

    const items: FleetRepo[] = [];
    for (const batch of chunk(listed, REPOS_PER_BATCH)) {
      const repos = keyBy(await this.repos.getMany(batch.map(({ id }) => id)), ({ id }) => id);
      for (const { id, key } of batch) {
        const repo = repos[id];
        const item = repo && !repo.identity.mergedInto ? presentFleetRepo(toState(repo, rules)) : undefined;
        if (!item || item.status !== (status ?? item.status)) continue;
        const isFull = items.push(item) === limit;
        if (isFull && key !== listed.at(-1)?.key) return { items, nextCursor: cursors.encode(key) };
      }
    }
    return { items, nextCursor: stoppedAt ? cursors.encode(stoppedAt) : null };
  }

  /** Applies the filters that need only a name. `stoppedAt` is the last key that was considered, if more follow. */
  private async findCandidates(
    { repo: scope = ALL_REPOS, search = '', status, limit, cursor }: FleetQuery,
    teams: readonly string[] | undefined,
    rules: RuleSet,
  ): Promise<{ listed: RepoListing[]; stoppedAt?: string }> {
    const words = toFingerprint(search).split(/\s+/);
    const isMatch = ({ fingerprint }: RepoListing): boolean =>
      isRepoAllowed([scope], fingerprint) &&
      words.every((word) => fingerprint.includes(word)) &&
      (teams?.some((team) => isSameName(rules.getPolicy(fingerprint).team ?? NOBODY, team)) ?? true);
    const maxListed = status ? LIMITS.fleetPageItems : limit;
    const after = cursors.decode(cursor);
    const teamScopes =
      !teams || teams.some((team) => isSameName(team, NOBODY))
        ? [ALL_REPOS]
        : teams.flatMap((team) => rules.getTeamScopes(team));

    const listed: RepoListing[] = [];
    let readCount = 0;
    let lastKey = '';
    for await (const listing of this.repos.scanListings(planKeyPrefixes(scope, teamScopes, after), after)) {
      const isListed = isMatch(listing);
      if (readCount++ === LIMITS.namesReadPerFleetPage || (isListed && listed.length === maxListed))
        return { listed, stoppedAt: lastKey };
      if (isListed) listed.push(listing);
      lastKey = listing.key;
    }
    return { listed };
  }
}
