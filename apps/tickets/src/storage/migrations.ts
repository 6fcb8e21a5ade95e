import { commitWriteGroups, type Dynamo, type StoreMigration } from '@crowsnest/dynamo';
import { TicketEntities } from '@crowsnest/entities';
import pMap from 'p-map';
import type { Repo } from '../domain/repo/repo';
import { ReposStore } from './repos.store';
import { RulesStore } from './rules.store';

const CONCURRENT_WRITES = 16;

export const MIGRATIONS: readonly StoreMigration[] = [markReposWithoutTeam];

/** Format 1 did not record whether a repository had ever had a team. One that has none now is taken to have had none. */
async function markReposWithoutTeam(dynamo: Dynamo): Promise<void> {
  const entities = new TicketEntities(dynamo);
  const [repos, rules] = [new ReposStore(entities), await new RulesStore(dynamo, entities).getCurrent()];
  const mark = async (repo: Repo): Promise<void> => {
    if (repo.statistics.hasNeverHadTeam || rules.getPolicy(repo.identity.name).team !== null) return;
    // If the version has changed, another replica has just marked it.
    const write = repos.put({ ...repo, statistics: { ...repo.statistics, hasNeverHadTeam: true } });
    await commitWriteGroups(dynamo, [{ writes: [write] }], () => undefined);
  };
  await pMap(repos.scanByName(), mark, { concurrency: CONCURRENT_WRITES });
}
