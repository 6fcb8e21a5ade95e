import type { Ticket } from '@crowsnest/contracts';
import type { JournalEntry, Tallies, Timer } from '@crowsnest/entities';
import type { RunPage } from '../deduplication/seen-runs';
import type { TicketChange } from '../ticket/ticket-changes';
import { appendAliases, type Alias } from './aliases';
import type { Repo, RepoIdentity } from './repo';

/** What was read from the store. Aliases are read before the repositories that they lead to. */
export interface Snapshot {
  readonly aliases: ReadonlyMap<string, Alias>;
  readonly repos: ReadonlyMap<string, Repo>;
  readonly tickets: ReadonlyMap<string, Ticket>;
}

const MAX_REPOS_PER_NAME = 50;

export function createSnapshot(
  aliases: readonly Alias[],
  repos: readonly Repo[],
  tickets: readonly Ticket[],
): Snapshot {
  return {
    aliases: new Map(aliases.map((alias) => [alias.alias, alias])),
    repos: new Map(repos.map((repo) => [repo.id, repo])),
    tickets: new Map(tickets.map((ticket) => [ticket.id, ticket])),
  };
}

/** Collects the changes to a snapshot that are to be saved in one transaction. Its getters see those changes. */
export class UnitOfWork {
  readonly aliases = new Map<string, Alias>();
  readonly repos = new Map<string, Repo>();
  readonly tickets = new Map<string, Ticket>();
  readonly ticketChanges: TicketChange[] = [];
  readonly runPages: RunPage[] = [];
  readonly tallyPages: { id: string; tallies: Tallies }[] = [];
  readonly timers: Timer[] = [];
  /** The counts to add to the fleet's statistics. */
  journalEntry?: JournalEntry;
  /** The repository's earlier counts, to add to those of its first team. */
  teamHandover?: JournalEntry;

  constructor(private readonly snapshot: Snapshot) {}

  /** Every change also writes its repository, whose version guards the whole transaction. */
  get isEmpty(): boolean {
    return this.repos.size === 0 && this.aliases.size === 0;
  }

  getRepo(id: string): Repo {
    const repo = this.repos.get(id) ?? this.snapshot.repos.get(id);
    if (!repo) throw new Error(`The state of the repository ${id} is missing`);
    return repo;
  }

  findTicket(id: string): Ticket | undefined {
    return this.tickets.get(id) ?? this.snapshot.tickets.get(id);
  }

  /** Returns the ticket as it was before this unit of work. */
  findStoredTicket(id: string): Ticket | undefined {
    return this.snapshot.tickets.get(id);
  }

  findStoredRepo(id: string): Repo | undefined {
    return this.snapshot.repos.get(id);
  }

  /** Returns the version that a repository has once this unit of work is saved. */
  getSavedVersion(id: string): number {
    return this.getRepo(id).version + Number(this.repos.has(id));
  }

  findAlias(alias: string): Alias | undefined {
    return this.aliases.get(alias) ?? this.snapshot.aliases.get(alias);
  }

  /** Follows merges to the repository that the alias leads to today. */
  findRepoByAlias(alias: string | undefined): Repo | undefined {
    const item = alias === undefined ? undefined : this.findAlias(alias);
    if (!item) return undefined;
    let repo = this.getRepo(item.holder);
    while (repo.identity.mergedInto) repo = this.getRepo(repo.identity.mergedInto);
    return repo.identity.aliases.includes(item.alias) ? repo : undefined;
  }

  addRepo(repo: Repo): void {
    this.repos.set(repo.id, repo);
  }

  updateRepo(id: string, parts: Partial<Repo>): void {
    this.repos.set(id, { ...this.getRepo(id), ...parts });
  }

  updateIdentity(id: string, fields: Partial<RepoIdentity>): void {
    this.updateRepo(id, { identity: { ...this.getRepo(id).identity, ...fields } });
  }

  addTicketChange(change: TicketChange): void {
    this.ticketChanges.push(change);
    this.tickets.set(change.ticket.id, change.ticket);
  }

  /** Makes the alias lead to this repository. Any other holder must give the alias up in the same unit of work. */
  assignAlias(alias: string, id: string): void {
    const item = this.findAlias(alias);
    const repo = this.getRepo(id);
    if (item?.holder === id && repo.identity.aliases.includes(alias)) return;
    this.updateIdentity(id, { aliases: appendAliases(repo, [alias]) });
    if (item) this.updateAlias(item, id, item.holder);
    else this.aliases.set(alias, { alias, holder: id, version: 0 });
  }

  /** Lets lists find the repository under a name that leads to another repository. */
  addNamesake(alias: string, id: string): void {
    const item = this.findAlias(alias);
    if (item) this.updateAlias(item, item.holder, id);
  }

  private updateAlias(item: Alias, holder: string, namesake: string): void {
    const namesakes = [...new Set([...(item.namesakes ?? []), namesake])].filter((id) => id !== holder);
    this.aliases.set(item.alias, { ...item, holder, namesakes: namesakes.slice(-MAX_REPOS_PER_NAME) });
  }
}
