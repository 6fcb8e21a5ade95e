import type { EventResult } from '@crowsnest/bus';
import { INCIDENTS, type TicketEvent } from '@crowsnest/contracts';
import { Repository } from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import pMap from 'p-map';
import { AccountDirectory } from '../core/account-directory';
import { getAccountQueueName } from '../model/accounts';
import { INCIDENTS_SCOPE, SYSTEM_ACCOUNT } from '../model/incidents';
import { RepoEdit } from '../model/repo-edit';
import { addRepo } from '../model/repo-ownership';
import { WriteQueues } from '../store/write-queues';
import { selectEventsToSync } from './relevant-events';
import { findIssue, syncIssue } from './sync-issue';

/**
 * This many new issues, each with its link and its comment, fit in one transaction. A person's write never waits behind
 * more.
 */
const CONCURRENT_TICKETS = 22;

const DESCRIPTION = "Each ticket's discussion";

@Injectable()
export class DiscussionsService implements OnModuleInit {
  /** The events that are waiting in the write queue. */
  private readonly queued = new Set<TicketEvent['data']>();

  constructor(
    private readonly queues: WriteQueues,
    private readonly directory: AccountDirectory,
  ) {}

  /** Creates the repository for discussions, unless an earlier start or another replica has done so. */
  async onModuleInit(): Promise<void> {
    const owner = await this.directory.ensureUser(SYSTEM_ACCOUNT);
    await this.queues.run(getAccountQueueName(owner.username), async (unit) => {
      if (await unit.get(Repository, { scope: INCIDENTS_SCOPE })) return;
      await addRepo(unit, owner, INCIDENTS.name, { description: DESCRIPTION }, owner);
    });
  }

  async apply(events: readonly TicketEvent[]): Promise<EventResult[]> {
    const results: EventResult[] = [];
    const copyAll = async (ticketEvents: readonly TicketEvent[]): Promise<void> => {
      for (const { data } of selectEventsToSync(ticketEvents)) results.push(await this.copy(data));
    };
    await pMap(groupBy(events, ({ subject }) => subject).values(), copyAll, { concurrency: CONCURRENT_TICKETS });
    return results;
  }

  private async copy(data: TicketEvent['data']): Promise<EventResult> {
    const { assignee: login, assigneeId: id } = data.change;
    // The account's own event may still be on its way.
    if (login && id) await this.directory.ensureUser({ id, login, role: 'member' });
    this.queued.add(data);
    const copying = this.queues.run(INCIDENTS_SCOPE, async (unit) => {
      const repo = await unit.get(Repository, { scope: INCIDENTS_SCOPE });
      if (!repo) throw new Error("The tickets' repository is missing");
      const edit = new RepoEdit(unit, repo, SYSTEM_ACCOUNT.login, data.change.traceparent);
      // The first queued event reads the issues of all of them at once. Reading them one by one takes so long that
      // another replica would always commit first.
      const [first] = this.queued;
      if (data === first) await Promise.all([...this.queued].map(({ ticket }) => findIssue(edit, ticket.id)));
      return syncIssue(edit, data);
    });
    return copying.finally(() => this.queued.delete(data));
  }
}
