import type { Ticket } from '@crowsnest/contracts';
import type { RunPage } from '../runs/run-memory';
import type { JournalEntry, Tallies } from '../stats/tally';
import type { TicketChange } from '../tickets/ticket';
import { nameAlias, type Alias, type Repo } from './repo';

/** What was read from the store. Aliases are read before the repositories that they point to. */
export interface Snapshot {
  readonly aliases: ReadonlyMap<string, Alias>;
  readonly repos: ReadonlyMap<string, Repo>;
  readonly tickets: ReadonlyMap<string, Ticket>;
}

const MAX_ALIASES = 50;
const MAX_NAMESAKES = 50;

/** Changes to a snapshot, to be committed together. Reads see them. */
export class Draft {
  readonly aliases = new Map<string, Alias>();
  readonly repos = new Map<string, Repo>();
  readonly runPages: RunPage[] = [];
  readonly ticketChanges: TicketChange[] = [];
  /** Tickets that have only learnt where their discussion is. That is no change, so it fails no `If-Match`. */
  readonly linkedTickets = new Map<string, Ticket>();
  readonly timers: { id: string; dueAt: string }[] = [];
  readonly tallyPages: { id: string; tallies: Tallies }[] = [];
  /** What the fleet's figures are to gain. */
  journalEntry?: JournalEntry;

  constructor(private readonly snapshot: Snapshot) {}

  repo(id: string): Repo {
    const repo = this.repos.get(id) ?? this.snapshot.repos.get(id);
    if (!repo) throw new Error(`The state of the repository ${id} is missing`);
    return repo;
  }

  ticket(id: string): Ticket | undefined {
    return (
      this.ticketChanges.findLast(({ ticket }) => ticket.id === id)?.ticket ??
      this.linkedTickets.get(id) ??
      this.snapshot.tickets.get(id)
    );
  }

  alias(alias: string): Alias | undefined {
    return this.aliases.get(alias) ?? this.snapshot.aliases.get(alias);
  }

  holderOf(alias: string | undefined): Repo | undefined {
    const item = alias === undefined ? undefined : this.alias(alias);
    if (!item) return undefined;
    let repo = this.repo(item.holder);
    while (repo.mergedInto) repo = this.repo(repo.mergedInto);
    return repo.aliases.includes(item.alias) ? repo : undefined;
  }

  addRepo(repo: Repo): void {
    this.repos.set(repo.id, repo);
  }

  changeRepo(id: string, fields: Partial<Repo>): void {
    this.repos.set(id, { ...this.repo(id), ...fields });
  }

  /** Makes the alias lead to this repository. Any other holder must give it up in the same draft. */
  point(alias: string, id: string): void {
    const item = this.alias(alias);
    if (item?.holder === id && this.repo(id).aliases.includes(alias)) return;
    this.list([alias], id);
    if (item) this.rewrite(item, id, item.holder);
    else this.aliases.set(alias, { alias, holder: id, version: 0 });
  }

  /** Lets the repository be listed under a name that leads to another. */
  addNamesake(alias: string, id: string): void {
    const item = this.alias(alias);
    if (item) this.rewrite(item, item.holder, id);
  }

  /** Past the limit, the oldest former names are forgotten, and only then ids. */
  list(aliases: readonly string[], id: string): void {
    const repo = this.repo(id);
    const all = [...new Set([...repo.aliases, ...aliases])];
    const formerNames = all.filter((alias) => alias.startsWith('name:') && alias !== nameAlias(repo.name));
    const ids = all.filter((alias) => alias.startsWith('id:'));
    const dropped = [...formerNames, ...ids].slice(0, Math.max(0, all.length - MAX_ALIASES));
    this.changeRepo(id, { aliases: all.filter((alias) => !dropped.includes(alias)) });
  }

  private rewrite(item: Alias, holder: string, namesake: string): void {
    const namesakes = [...new Set([...(item.namesakes ?? []), namesake])].filter((id) => id !== holder);
    this.aliases.set(item.alias, { ...item, holder, namesakes: namesakes.slice(-MAX_NAMESAKES) });
  }
}
