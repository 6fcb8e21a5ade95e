import type { EventResult } from '@crowsnest/bus';
import { INCIDENTS, type TicketEvent } from '@crowsnest/contracts';
import { Repository } from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import pMap from 'p-map';
import { accountQueue } from '../accounts/account';
import { Directory } from '../accounts/directory';
import { addRepo } from '../repos/ownership';
import { RepoEdit } from '../repos/repo-edit';
import { WriteQueues } from '../store/write-queues';
import { copyTicket } from './copy-ticket';
import { INCIDENTS_SCOPE, SYSTEM_ACCOUNT } from './incidents';

/** So many new issues, each with its link and its comment, fit one transaction. People's writes wait behind no more. */
const CONCURRENT_TICKETS = 22;

const DESCRIPTION = "Each ticket's discussion";

@Injectable()
export class DiscussionsService implements OnModuleInit {
  constructor(
    private readonly queues: WriteQueues,
    private readonly directory: Directory,
  ) {}

  /** Does nothing where an earlier start, or another replica, has made the repository. */
  async onModuleInit(): Promise<void> {
    const owner = await this.directory.learnUser(SYSTEM_ACCOUNT);
    await this.queues.run(accountQueue(owner.username), async (work) => {
      if (await work.get(Repository, { scope: INCIDENTS_SCOPE })) return;
      await addRepo(work, owner, INCIDENTS.name, { description: DESCRIPTION }, owner);
    });
  }

  async apply(events: readonly TicketEvent[]): Promise<EventResult[]> {
    const outcomes: EventResult[] = [];
    const copyAll = async (ofTicket: readonly TicketEvent[]): Promise<void> => {
      for (const [index, { data }] of ofTicket.entries()) {
        const isRepeat = data.change.type === 'failed' && index > 0;
        if (!isRepeat) outcomes.push(await this.copy(data));
      }
    };
    await pMap(groupBy(events, ({ subject }) => subject).values(), copyAll, { concurrency: CONCURRENT_TICKETS });
    return outcomes;
  }

  private async copy(news: TicketEvent['data']): Promise<EventResult> {
    const { assignee: login, assigneeId: id } = news.change;
    // The account's own event may still be on its way.
    if (login && id) await this.directory.learnUser({ id, login, role: 'member' });
    return this.queues.run(INCIDENTS_SCOPE, async (work) => {
      const repo = await work.get(Repository, { scope: INCIDENTS_SCOPE });
      if (!repo) throw new Error("The tickets' repository is missing");
      return copyTicket(new RepoEdit(work, repo, SYSTEM_ACCOUNT.login, news.change.traceparent), news);
    });
  }
}
