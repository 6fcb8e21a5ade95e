import {
  ApiError,
  canEditTicket,
  CursorCodec,
  describeTeamLimit,
  getCauseIds,
  getEditableTeams,
  isRed,
  isSameName,
  validationError,
  type Caller,
  type NewTrackerItem,
  type Page,
  type PageQuery,
  type TrackerItem,
} from '@crowsnest/contracts';
import type { NotificationState, StoredTracker, StoredTrackerItem, TrackerSubject } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { sortBy } from 'es-toolkit/array';
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { createItem, presentItem } from '../domain/trackers/item';
import { parseIssueKey } from '../domain/trackers/tracker';
import { TrackerError } from '../domain/trackers/tracker-error';
import { CausesStore } from '../storage/causes.store';
import { TrackerItemsStore } from '../storage/tracker-items.store';
import { TrackersStore } from '../storage/trackers.store';
import { openTracker } from '../transports/trackers/open-tracker';
import type { Issue } from '../transports/trackers/tracker-client';
import { SubjectsService } from './subjects.service';
import { TrackerSyncJob } from './tracker-sync.job';

const cursors = new CursorCodec('tracker items', z.string());

/** What people ask of the items of tickets and causes. `TrackerSyncJob` then makes the changes in the tracker. */
@Injectable()
export class TrackerItemsService {
  constructor(
    private readonly clock: Clock,
    private readonly trackers: TrackersStore,
    private readonly items: TrackerItemsStore,
    private readonly causes: CausesStore,
    private readonly subjects: SubjectsService,
    private readonly syncJob: TrackerSyncJob,
  ) {}

  async listForTicket(input: string, query: PageQuery): Promise<Page<TrackerItem>> {
    const id = parseId(input, 'ticket');
    const ticket = (await this.subjects.findTicketState(id))?.open?.ticket;
    return this.list(new Set([id, ...(ticket ? getCauseIds(ticket) : [])]), query);
  }

  listForCause(id: string, query: PageQuery): Promise<Page<TrackerItem>> {
    return this.list(new Set([parseId(id, 'cause')]), query);
  }

  async requestForTicket(input: string, request: NewTrackerItem, caller: Caller): Promise<TrackerItem> {
    const id = parseId(input, 'ticket');
    const state = await this.subjects.findTicketState(id);
    if (!state) throw new ApiError('not-found', 'There is no ticket with this id, unless it was opened a moment ago.');
    assertMayEdit(caller, state);
    const ticket = state.open?.ticket;
    const episode = ticket?.episode?.number ?? state.outcomes?.at(-1)?.episode ?? 0;
    return this.request({ id, episode }, isRed(ticket), request, caller);
  }

  async requestForCause(input: string, request: NewTrackerItem, caller: Caller): Promise<TrackerItem> {
    const id = parseId(input, 'cause');
    const cause = (await this.causes.find(id))?.cause;
    if (!cause && (await this.items.listForSubject(id)).length === 0)
      throw new ApiError('not-found', 'There is no open cause with this id.');
    return this.request({ id, episode: null }, cause?.status === 'open', request, caller);
  }

  async unlink(kind: 'ticket' | 'cause', input: string, itemId: string, caller: Caller): Promise<void> {
    const id = parseId(input, kind);
    assertMayEdit(caller, await this.subjects.findTicketState(id));
    const item = (await this.items.listForSubject(id)).find(
      (other) => other.id === itemId.toLowerCase() && !other.isUnlinked,
    );
    if (!item) throw new ApiError('not-found', `The ${kind} has no item with this id.`);
    await this.items.change(item, (current) =>
      current?.id === item.id ? { ...current, isUnlinked: true } : undefined,
    );
  }

  /** Newest first. */
  private async list(subjectIds: ReadonlySet<string>, { limit, cursor }: PageQuery): Promise<Page<TrackerItem>> {
    const before = cursors.decode(cursor);
    const items = (await Promise.all([...subjectIds].map((id) => this.items.listForSubject(id)))).flat();
    const trackers = items.length > 0 ? await this.trackers.list() : [];
    const getSortKey = ({ createdAt, id }: TrackerItem): string => createdAt + id;
    const shown = items.flatMap((item) => {
      const tracker = trackers.find(({ id }) => id === item.trackerId);
      return item.isUnlinked || !(tracker ?? item.issue) ? [] : presentItem(item, tracker);
    });
    const found = sortBy(shown, [getSortKey])
      .reverse()
      .filter((item) => !before || getSortKey(item) < before);
    return cursors.page(found, limit, getSortKey);
  }

  private async request(
    subject: TrackerSubject,
    isSubjectRed: boolean,
    { tracker: name, key }: NewTrackerItem,
    { login }: Caller,
  ): Promise<TrackerItem> {
    const tracker = chooseTracker(await this.trackers.list(), name);
    const issue = key === undefined ? undefined : await readIssue(tracker, parseIssueKey(tracker, key));
    const item = await this.items.change({ subject, trackerId: tracker.id }, (current): StoredTrackerItem => {
      const linked = current?.isUnlinked ? undefined : current?.issue;
      if (issue && linked && linked.key !== issue.key)
        throw new ApiError('already-linked', `It has the item ${linked.key} already. Unlink that first.`);
      if (current && (linked || (!issue && !current.isUnlinked))) return { ...current, failure: undefined };
      if (!isSubjectRed)
        throw new ApiError(
          'not-red',
          `The ${subject.episode === null ? 'cause is over' : 'ticket is not red'}, so it needs no item.`,
        );
      // The issue of an unconfirmed request may exist, so the search for it goes on.
      if (!issue && current?.sent) return { ...current, isUnlinked: false, failure: undefined };
      return {
        ...createItem(randomUUID(), subject, tracker, login, this.clock.now().toISOString()),
        issue,
        isLinked: issue !== undefined,
      };
    });
    this.syncJob.wake();
    return presentItem(item, tracker);
  }
}

function parseId(input: string, kind: string): string {
  if (!z.guid().safeParse(input).success) throw new ApiError('not-found', `There is no ${kind} with this id.`);
  return input.toLowerCase();
}

function assertMayEdit(caller: Caller, state: NotificationState | undefined): void {
  const team = (state?.open?.ticket ?? state?.outcomes?.at(-1))?.team;
  if (!canEditTicket(getEditableTeams(caller), team)) throw new ApiError('forbidden', describeTeamLimit(team));
}

function chooseTracker(trackers: readonly StoredTracker[], wanted: string | undefined): StoredTracker {
  const enabled = trackers.filter(({ isEnabled }) => isEnabled);
  const candidates = wanted
    ? trackers.filter(({ id, name }) => isSameName(id, wanted) || isSameName(name, wanted))
    : enabled;
  const [tracker] = candidates;
  if (!tracker || candidates.length > 1) {
    const message =
      enabled.length > 0
        ? `must be one of: ${enabled.map(({ name }) => name).join(', ')}`
        : 'must be added, or turned on, by an admin first';
    throw validationError([{ field: 'tracker', message }]);
  }
  if (!tracker.isEnabled) throw new ApiError('tracker-off', `The tracker ${tracker.name} is turned off.`);
  return tracker;
}

async function readIssue(tracker: StoredTracker, key: string): Promise<Issue> {
  try {
    return await openTracker(tracker).get(key);
  } catch (error) {
    if (!(error instanceof TrackerError)) throw error;
    throw validationError([{ field: 'key', message: `cannot be linked. ${error.message}` }], 'invalid');
  }
}
