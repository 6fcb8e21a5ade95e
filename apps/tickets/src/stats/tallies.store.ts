import { randomUUID } from 'node:crypto';
import { LIMITS } from '@crowsnest/contracts';
import { DocumentStore, type StoredDocument, type Write } from '@crowsnest/dynamo';
import { expiryAfter, TicketEntities, ticketKeys, type ItemKey } from '@crowsnest/entities';
import { chunksOf } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Repo } from '../repos/repo';
import { addTallies, addTally, emptyTally, withinBounds, type JournalEntry, type Tallies, type Tally } from './tally';

const MAX_JOURNALS_PER_FOLD = 70;
/** With the journals, within one transaction's actions and bytes. */
const MAX_ROLL_UPS_PER_FOLD = 16;
const MAX_JOURNAL_BYTES = 800_000;

/**
 * A repository keeps its own tallies. For the fleet, each transaction adds one journal item, which is later folded into
 * roll-ups by day and team. So the figures are exact, and no two writers of runs ever meet on a counter.
 */
@Injectable()
export class TalliesStore {
  private readonly pages: DocumentStore<{ version: number; tallies: Tallies }>;
  private readonly journals: DocumentStore<JournalEntry[]>;
  private readonly rollUps: DocumentStore<Tally>;

  constructor({ dynamo }: ServiceContext, { log }: TicketEntities) {
    this.pages = new DocumentStore(dynamo, log, z.any());
    this.journals = new DocumentStore(dynamo, log, z.any());
    // One that has expired but is still there must be read, or it could never be written.
    this.rollUps = new DocumentStore(dynamo, log, z.any(), () => new Date(0));
  }

  putPage(id: string, version: number, tallies: Tallies): Write {
    const lastDate = Object.keys(tallies).sort().at(-1) ?? '';
    return this.pages.put(
      ticketKeys.tallyPage(id, lastDate, version),
      { version, tallies },
      { expiresAt: expiryOf(lastDate) },
    );
  }

  /** Each note is a `JournalEntry` as JSON. */
  putJournal(notes: readonly string[]): Write {
    const byTeam = new Map<string | null, Tallies>();
    for (const { team, tallies } of notes.map((note) => JSON.parse(note) as JournalEntry)) {
      byTeam.set(team, addTallies(byTeam.get(team) ?? {}, tallies));
    }
    return this.journals.put(
      ticketKeys.journal(randomUUID(), new Date().toISOString()),
      [...byTeam].map(([team, tallies]) => ({ team, tallies })),
    );
  }

  /** It may hold earlier days too. */
  async ofRepo({ id, version, tallies = {} }: Repo, fromDate: string): Promise<Tallies> {
    const [from, to] = [ticketKeys.tallyPage(id, fromDate, 0), ticketKeys.tallyPage(id, '9999', 0)];
    const pages = await this.pages.list(from.PK, { from: from.SK, to: to.SK });
    // A newer page holds what the state that was read still holds.
    const sealed = pages.filter(({ value }) => value.version <= version).map(({ value }) => value.tallies);
    return [tallies, ...sealed].reduce(addTallies, {});
  }

  /** Without a team, of the fleet. */
  async ofTeam(team: string | undefined, fromDate: string): Promise<Tallies> {
    const rollUps = await this.rollUps.list(ticketKeys.rollUps(team), { from: fromDate });
    return Object.fromEntries(rollUps.map(({ key, value }) => [key.SK, value]));
  }

  /** Folds some of the oldest journals. Returns whether more may be left. */
  async fold(): Promise<boolean> {
    const shards = await Promise.all(
      ticketKeys.journalShards.map((shard) => this.journals.list(shard, {}, MAX_JOURNALS_PER_FOLD)),
    );
    for (const journals of chunksOf(shards.flat(), MAX_JOURNALS_PER_FOLD)) {
      if (!(await this.foldTogether(journals))) return true;
    }
    return shards.some(({ length }) => length === MAX_JOURNALS_PER_FOLD);
  }

  /** Returns whether nothing is left of them. */
  private async foldTogether(journals: readonly StoredDocument<JournalEntry[]>[]): Promise<boolean> {
    const gains = new Map<string, { key: ItemKey; tally: Tally }>();
    const take = (team: string | null, date: string, tally: Tally): boolean => {
      const keys = [undefined, ...(team === null ? [] : [team])].map((scope) => ({
        PK: ticketKeys.rollUps(scope),
        SK: date,
      }));
      if (gains.size + keys.filter((key) => !gains.has(nameOf(key))).length > MAX_ROLL_UPS_PER_FOLD) return false;
      for (const key of keys)
        gains.set(nameOf(key), { key, tally: addTally(gains.get(nameOf(key))?.tally ?? emptyTally(), tally) });
      return true;
    };

    const writes: Write[] = [];
    let [isAllTaken, bytesLeft] = [true, 0];
    for (const { key, value, version } of journals) {
      const rest = value
        .map(({ team, tallies }) => ({
          team,
          tallies: Object.fromEntries(Object.entries(tallies).filter(([date, tally]) => !take(team, date, tally))),
        }))
        .filter(({ tallies }) => Object.keys(tallies).length > 0);
      writes.push(
        rest.length > 0
          ? this.journals.put(key, rest, { expectedVersion: version })
          : this.journals.delete(key, version),
      );
      isAllTaken &&= rest.length === 0;
      bytesLeft += Buffer.byteLength(JSON.stringify(rest));
      if (bytesLeft > MAX_JOURNAL_BYTES) break;
    }

    const stored = new Map(
      (await this.rollUps.getMany([...gains.values()].map(({ key }) => key))).map((item) => [nameOf(item.key), item]),
    );
    for (const [name, { key, tally }] of gains) {
      const { value = {}, version = 0 } = stored.get(name) ?? {};
      writes.push(
        this.rollUps.put(key, withinBounds(addTally(tally, value)), {
          expectedVersion: version,
          expiresAt: expiryOf(key.SK),
        }),
      );
    }
    return (await this.journals.commit(...writes)) && isAllTaken;
  }
}

function nameOf({ PK, SK }: ItemKey): string {
  return `${SK} ${PK}`;
}

/** A little past the last day on which a run can still be counted on that date. */
function expiryOf(date: string): number {
  return expiryAfter(date, LIMITS.historyDays + 7);
}
