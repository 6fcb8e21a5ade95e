import { LIMITS } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, type StoredDocument, type Write } from '@crowsnest/dynamo';
import {
  expiryAfter,
  journalSchema,
  rollUpTeamSchema,
  tallyPageSchema,
  tallySchema,
  TicketEntities,
  ticketKeys,
  toKeyText,
  type ItemKey,
  type JournalEntry,
  type RollUpTeam,
  type Tallies,
  type Tally,
  type TallyPage,
} from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { chunk, uniqBy } from 'es-toolkit/array';
import { randomUUID } from 'node:crypto';
import type { Repo } from '../domain/repo/repo';
import { addTally, EMPTY_TALLY, limitFlakes, sumTallies } from '../domain/statistics/tally';

/** These three limits keep a roll-up within the actions and bytes of one transaction. Each roll-up may also list its team. */
const MAX_JOURNALS_PER_TRANSACTION = 68;
const MAX_ROLL_UPS_PER_TRANSACTION = 16;
const MAX_JOURNAL_BYTES = 800_000;

/** The counts to add to each roll-up, by `toKeyText` of the roll-up's key. */
type Increments = Map<string, { key: ItemKey; team: string | undefined; tally: Tally }>;

/**
 * A repository keeps its own tallies. For the fleet, each transaction adds one journal item, which is later added to
 * roll-ups by day and team. So the statistics are exact, and two writers of runs never contend for a counter.
 */
@Injectable()
export class TalliesStore {
  private readonly pages: DocumentStore<TallyPage>;
  private readonly journals: DocumentStore<JournalEntry[]>;
  private readonly rollUps: DocumentStore<Tally>;
  private readonly teams: DocumentStore<RollUpTeam>;

  constructor(dynamo: Dynamo, { log }: TicketEntities) {
    this.pages = new DocumentStore(dynamo, log, tallyPageSchema);
    this.journals = new DocumentStore(dynamo, log, journalSchema);
    this.rollUps = new DocumentStore(dynamo, log, tallySchema, { includeExpired: true });
    this.teams = new DocumentStore(dynamo, log, rollUpTeamSchema);
  }

  putPage(id: string, version: number, tallies: Tallies): Write {
    const lastDate = Object.keys(tallies).sort().at(-1) ?? '';
    const key = ticketKeys.tallyPage(id, lastDate, version);
    return this.pages.put(key, { version, tallies }, { expiresAt: getExpiry(lastDate) });
  }

  putJournal(entries: readonly JournalEntry[]): Write[] {
    const byTeam = [...groupBy(entries, ({ team }) => team)].map(([team, ofTeam]) => ({
      team,
      tallies: sumTallies(ofTeam.map(({ tallies }) => tallies)),
    }));
    return byTeam.length > 0 ? [this.putJournalEntries(byTeam)] : [];
  }

  putJournalEntries(entries: JournalEntry[]): Write {
    return this.journals.put(ticketKeys.journal(randomUUID(), new Date().toISOString()), entries);
  }

  /** The result may also hold days before `fromDate`. */
  async getForRepo({ id, version, statistics }: Repo, fromDate: string): Promise<Tallies> {
    return sumTallies([statistics.tallies, ...(await this.readPages(id, version, fromDate))]);
  }

  /** Without a team, returns the tallies of the whole fleet. */
  async getForTeam(team: string | undefined, fromDate: string, toDate: string): Promise<Tallies> {
    const rollUps = await this.rollUps.list(ticketKeys.rollUps(team), { from: fromDate, to: toDate });
    return Object.fromEntries(rollUps.map(({ key, value }) => [key.SK, value]));
  }

  /** Leaves out a team whose roll-ups were all written by a release that did not list teams. */
  async listTeams(): Promise<string[]> {
    return (await this.teams.list(ticketKeys.rollUpTeams)).map(({ value }) => value.name);
  }

  /** Moves some of the oldest journals into the roll-ups. Returns true if more may be left. */
  async rollUpJournals(): Promise<boolean> {
    const shards = await Promise.all(
      ticketKeys.journalShards.map((shard) => this.journals.list(shard, {}, MAX_JOURNALS_PER_TRANSACTION)),
    );
    for (const journals of chunk(shards.flat(), MAX_JOURNALS_PER_TRANSACTION)) {
      if (!(await this.rollUpInOneTransaction(journals))) return true;
    }
    return shards.some(({ length }) => length === MAX_JOURNALS_PER_TRANSACTION);
  }

  private async readPages(id: string, version: number, fromDate = '0000'): Promise<Tallies[]> {
    const from = ticketKeys.tallyPage(id, fromDate, 0);
    const to = ticketKeys.tallyPage(id, '9999', 0);
    const pages = await this.pages.list(from.PK, { from: from.SK, to: to.SK });
    // A page that is newer than the state that was read would repeat counts that this state still holds.
    return pages.filter(({ value }) => value.version <= version).map(({ value }) => value.tallies);
  }

  private async addPages({ pages, ...entry }: JournalEntry): Promise<JournalEntry> {
    if (!pages) return entry;
    return { ...entry, tallies: sumTallies([entry.tallies, ...(await this.readPages(pages.id, pages.version))]) };
  }

  /** Returns true if nothing is left of the journals. */
  private async rollUpInOneTransaction(journals: readonly StoredDocument<JournalEntry[]>[]): Promise<boolean> {
    const increments: Increments = new Map();
    const writes: Write[] = [];
    let isComplete = true;
    let remainingBytes = 0;
    for (const { key, value, version } of journals) {
      const entries = await Promise.all(value.map((entry) => this.addPages(entry)));
      const remaining = entries.flatMap((entry) => {
        const days = Object.entries(entry.tallies).filter(
          ([date, tally]) => !tryAddIncrement(increments, entry, date, tally),
        );
        return days.length > 0 ? { ...entry, tallies: Object.fromEntries(days) } : [];
      });
      writes.push(
        remaining.length > 0
          ? this.journals.put(key, remaining, { expectedVersion: version })
          : this.journals.delete(key, version),
      );
      isComplete &&= remaining.length === 0;
      remainingBytes += Buffer.byteLength(JSON.stringify(remaining));
      if (remainingBytes > MAX_JOURNAL_BYTES) break;
    }
    return (await this.journals.commit(...writes, ...(await this.incrementRollUps(increments)))) && isComplete;
  }

  private async incrementRollUps(increments: Increments): Promise<Write[]> {
    const found = await this.rollUps.getMany([...increments.values()].map(({ key }) => key));
    const stored = new Map(found.map((rollUp) => [toKeyText(rollUp.key), rollUp]));
    const teamsOfNewRollUps = [...increments].flatMap(([keyText, { team }]) =>
      stored.has(keyText) ? [] : (team ?? []),
    );
    const rollUps = [...increments].map(([keyText, { key, tally }]) => {
      const { value = EMPTY_TALLY, version = 0 } = stored.get(keyText) ?? {};
      const options = { expectedVersion: version, expiresAt: getExpiry(key.SK) };
      return this.rollUps.put(key, limitFlakes(addTally(tally, value)), options);
    });
    return [...rollUps, ...uniqBy(teamsOfNewRollUps, (name) => name.toLowerCase()).map((name) => this.putTeam(name))];
  }

  private putTeam(name: string): Write {
    const key = { PK: ticketKeys.rollUpTeams, SK: name.toLowerCase() };
    return this.teams.put(key, { name }, { expiresAt: getExpiry(new Date().toISOString()) });
  }
}

/** Adds one day's counts for the fleet and for the team. Returns false if the transaction has no room for them. */
function tryAddIncrement(
  increments: Increments,
  { team, isTeamOnly }: JournalEntry,
  date: string,
  tally: Tally,
): boolean {
  const scopes = team === null ? [undefined] : isTeamOnly ? [team] : [undefined, team];
  const keys = scopes.map((scope) => ({ PK: ticketKeys.rollUps(scope), SK: date }));
  const newKeys = keys.filter((key) => !increments.has(toKeyText(key)));
  if (increments.size + newKeys.length > MAX_ROLL_UPS_PER_TRANSACTION) return false;
  for (const [index, key] of keys.entries()) {
    const sum = addTally(increments.get(toKeyText(key))?.tally ?? EMPTY_TALLY, tally);
    increments.set(toKeyText(key), { key, team: scopes[index], tally: sum });
  }
  return true;
}

/** A little later than the last day on which a run can still be counted for that date. */
function getExpiry(date: string): number {
  return expiryAfter(date, LIMITS.historyDays + 7);
}
