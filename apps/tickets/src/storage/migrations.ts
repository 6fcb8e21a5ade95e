import { commitWriteGroups, type Dynamo, type StoreMigration } from '@crowsnest/dynamo';
import { countJournalSchema, parseStored, TicketEntities } from '@crowsnest/entities';
import { chunk } from 'es-toolkit/array';
import pMap from 'p-map';
import { getCountChanges, getFacets } from '../domain/lists/facets';
import type { Repo } from '../domain/repo/repo';
import { CountersStore } from './counters.store';
import { FailingReposStore } from './failing-repos.store';
import { ListEntriesStore } from './list-entries.store';
import { REPOS_PER_BATCH, ReposStore } from './repos.store';
import { RulesStore } from './rules.store';
import { SnapshotLoader } from './snapshot.loader';
import { TicketsStore } from './tickets.store';

const CONCURRENT_WRITES = 16;

export const MIGRATIONS: readonly StoreMigration[] = [migrateFormat1];

async function migrateFormat1(dynamo: Dynamo): Promise<void> {
  await markReposWithoutTeam(dynamo);
  await indexTickets(dynamo);
  await listFailingRepos(dynamo);
}

/** Format 1 did not record whether a repository had ever had a team. One that has none now is taken to have had none. */
async function markReposWithoutTeam(dynamo: Dynamo): Promise<void> {
  const entities = new TicketEntities(dynamo);
  const repos = new ReposStore(entities);
  const rules = await new RulesStore(dynamo, entities).getCurrent();
  const mark = async (repo: Repo): Promise<void> => {
    if (repo.statistics.hasNeverHadTeam || rules.getPolicy(repo.identity.name).team !== null) return;
    // If the version has changed, another replica has just marked it.
    const write = repos.put({ ...repo, statistics: { ...repo.statistics, hasNeverHadTeam: true } });
    await commitWriteGroups(dynamo, [{ writes: [write] }], () => undefined);
  };
  await pMap(repos.scanByName(), mark, { concurrency: CONCURRENT_WRITES });
}

/** Format 1 had no lists by filter and no counters, and did not keep red and passing tickets apart in its index. */
async function indexTickets(dynamo: Dynamo): Promise<void> {
  const entities = new TicketEntities(dynamo);
  const tickets = new TicketsStore(entities);
  const listEntries = new ListEntriesStore(entities);
  const counters = new CountersStore(dynamo, entities);
  for await (const page of tickets.scanUnindexed()) {
    const groups = page.map((ticket) => ({
      writes: [tickets.putIfUnindexed(ticket), ...listEntries.update(undefined, ticket)],
      journalEntry: JSON.stringify(getCountChanges(undefined, getFacets(ticket))),
    }));
    await commitWriteGroups(
      dynamo,
      groups,
      () => undefined,
      (lines) => counters.putJournal(lines.flatMap((line) => parseStored(countJournalSchema, line))),
    );
  }
  await counters.countExistingRepos(await new ReposStore(entities).count());
  while (await counters.rollUpJournals());
}

/** Format 1 had no list of the failing repositories. */
async function listFailingRepos(dynamo: Dynamo): Promise<void> {
  const entities = new TicketEntities(dynamo);
  const repos = new ReposStore(entities);
  const failingRepos = new FailingReposStore(dynamo, entities);
  const snapshots = new SnapshotLoader(repos, new TicketsStore(entities));
  for (const ids of chunk(await repos.listIdsMatching('*'), REPOS_PER_BATCH))
    await failingRepos.addMissing(await snapshots.loadByIds(ids));
}
