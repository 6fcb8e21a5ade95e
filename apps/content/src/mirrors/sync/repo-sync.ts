import { UPSTREAM_LISTS, type MirrorSyncState, type UpstreamList } from '@crowsnest/entities';
import { GithubRequestError } from '@crowsnest/github';
import { isPolledList, type PolledList } from '../github/upstream-lists';
import { checkRepo } from './check-repo';
import { copyPage } from './list-pages';
import { markPollStart, pollList } from './poll-list';
import { removeUnlisted } from './remove-unlisted';
import { getPassDelayMs, WIDE_POLL_INTERVALS } from './schedule';
import { getListState, type SyncContext } from './sync-context';

/** A turn reads no more pages than this, so that a long import does not hold up other repositories. */
const PAGES_PER_TURN = 10;

export interface SyncRequests {
  /** The mirror's count of requested syncs. */
  readonly syncRequests: number;
  readonly isPollRequested: boolean;
}

/** One turn of syncing one repository: a poll if that is due, and some pages of a full pass. */
export class RepoSync {
  /** Set if this turn has brought the copy up to date. */
  syncedAt: string | undefined;
  private readonly state: MirrorSyncState;

  constructor(
    private readonly context: SyncContext,
    private readonly intervalMs: number,
    private readonly isImported: boolean,
  ) {
    this.state = context.state;
  }

  /** `canContinue` is asked before each page. */
  async run({ syncRequests, isPollRequested }: SyncRequests, canContinue: () => Promise<boolean>): Promise<void> {
    const { state } = this;
    const isSyncRequested = syncRequests !== state.syncRequests;
    state.syncRequests = syncRequests;
    if (isSyncRequested && !this.isCatchingUp()) this.startPass(true);
    if (!state.pass && this.now() >= state.nextPassAt) this.startPass(!this.isImported);
    // A webhook may have changed the repository's settings, which a 304 would not put right.
    if (isPollRequested || isSyncRequested)
      Object.assign(state, { nextPollAt: 0, nextWidePollAt: 0, repoEtag: undefined });

    if (this.now() >= state.nextPollAt) await this.poll();
    for (let pages = 0; state.pass && pages < PAGES_PER_TURN && (await canContinue()); pages++)
      await this.continuePass(state.pass);
  }

  private async poll(): Promise<void> {
    const { context, state, intervalMs } = this;
    const startedAt = context.now();
    await checkRepo(context);
    if (!this.isCatchingUp()) {
      await this.pollLists();
      if (!this.isCatchingUp()) this.syncedAt = startedAt.toISOString();
    }
    state.nextPollAt = startedAt.getTime() + intervalMs;
  }

  private async pollLists(): Promise<void> {
    const { context, state } = this;
    const poll = async (list: PolledList): Promise<void> => {
      const result = list === 'issues' || this.isServed(list) ? await pollList(context, list) : 'unchanged';
      if (result === 'too-many') this.startPass(true);
      if (result !== 'unchanged' && list === 'issues') state.nextWidePollAt = 0;
    };
    await poll('issues');
    await poll('comments');
    if (this.now() < state.nextWidePollAt) return;

    await poll('pulls');
    await poll('lineComments');
    for (const list of ['labels', 'milestones'] as const) if (this.isServed(list)) await this.copyShortList(list);
    state.nextWidePollAt = this.now() + WIDE_POLL_INTERVALS * this.intervalMs;
  }

  private async copyShortList(list: 'labels' | 'milestones'): Promise<void> {
    let pageCount = 0;
    let isChanged = false;
    let url: string | undefined;
    do {
      const page = await copyPage(this.context, list, pageCount++, url);
      if (!page) return;
      isChanged ||= page.isChanged;
      url = page.next;
    } while (url);
    if (isChanged) await removeUnlisted(this.context, list);
  }

  private startPass(isCatchingUp: boolean): void {
    this.state.pass = { list: UPSTREAM_LISTS[0], page: 0, paidCalls: 0, isCatchingUp };
  }

  private async continuePass(pass: Pass): Promise<void> {
    const { context } = this;
    const { list } = pass;
    if (pass.page > 0 && pass.url === undefined) {
      if (this.isImported) await removeUnlisted(context, list);
      return this.finishList(pass);
    }
    if (isPolledList(list) && getListState(context, list).isServed === undefined) await markPollStart(context, list);
    try {
      const page = await copyPage(context, list, pass.page, pass.url);
      if (!page) return this.finishList(pass);
      Object.assign(pass, { page: pass.page + 1, url: page.next, paidCalls: pass.paidCalls + Number(page.isChanged) });
    } catch (error) {
      // The link may have expired. Starting the list again is cheap, because its pages have ETags.
      if (error instanceof GithubRequestError) Object.assign(pass, { page: 0, url: undefined });
      throw error;
    }
  }

  private finishList(pass: Pass): void {
    const { state } = this;
    const list = UPSTREAM_LISTS[UPSTREAM_LISTS.indexOf(pass.list) + 1];
    state.pass = list && { ...pass, list, page: 0, url: undefined };
    if (state.pass) return;
    // The import pays for every page, which says nothing about what the next pass will cost.
    state.nextPassAt = this.now() + getPassDelayMs(this.isImported ? pass.paidCalls : 0, this.intervalMs);
    if (pass.isCatchingUp) state.nextPollAt = 0;
  }

  private isCatchingUp(): boolean {
    return this.state.pass?.isCatchingUp === true;
  }

  private isServed(list: UpstreamList): boolean {
    return getListState(this.context, list).isServed !== false;
  }

  private now(): number {
    return this.context.now().getTime();
  }
}

type Pass = NonNullable<MirrorSyncState['pass']>;
