import {
  ApiError,
  CursorCodec,
  TRACKER_DEFAULTS,
  TRACKER_LIMITS,
  type Caller,
  type NewTracker,
  type Page,
  type PageQuery,
  type Tracker,
  type TrackerKind,
  type TrackerPatch,
  type TrackerPreview,
  type TrackerPreviewRequest,
  type TrackerTest,
} from '@crowsnest/contracts';
import type { StoredTracker } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { timeoutSignal } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { sortBy } from 'es-toolkit/array';
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { applyTrackerPatch, GITHUB_URL, toAdminTracker, toMemberTracker } from '../domain/trackers/tracker';
import { TrackerError } from '../domain/trackers/tracker-error';
import { TrackerItemsStore } from '../storage/tracker-items.store';
import { getTrackerById, TrackersStore } from '../storage/trackers.store';
import { TIMEOUT_MS } from '../transports/send-errors';
import { openTracker } from '../transports/trackers/open-tracker';
import { TrackerSyncJob } from './tracker-sync.job';

const cursors = new CursorCodec('trackers', z.string());

@Injectable()
export class TrackersService {
  constructor(
    private readonly clock: Clock,
    private readonly store: TrackersStore,
    private readonly items: TrackerItemsStore,
    private readonly syncJob: TrackerSyncJob,
  ) {}

  /** Sorted by name. */
  async list({ limit, cursor }: PageQuery, { role }: Caller): Promise<Page<Tracker>> {
    const after = cursors.decode(cursor) ?? '';
    const getSortKey = ({ name }: StoredTracker): string => name.toLowerCase();
    const found = sortBy(await this.store.list(), [getSortKey]).filter((tracker) => getSortKey(tracker) > after);
    const { items, nextCursor } = cursors.page(found, limit, getSortKey);
    return {
      items:
        role === 'admin'
          ? await Promise.all(items.map((tracker) => this.present(tracker)))
          : items.map(toMemberTracker),
      nextCursor,
    };
  }

  async get(id: string): Promise<Tracker> {
    return this.present(getTrackerById(await this.store.list(), id));
  }

  async create({ kind, ...settings }: NewTracker, caller: Caller): Promise<Tracker> {
    const now = this.clock.now().toISOString();
    const defaults = createBlankTracker(kind, now);
    const all = await this.store.change((trackers) => {
      if (trackers.length >= TRACKER_LIMITS.trackers)
        throw new ApiError('limit-reached', `There can be at most ${TRACKER_LIMITS.trackers} trackers.`);
      return [...trackers, applyTrackerPatch(defaults, settings, trackers, now)];
    }, caller);
    return toAdminTracker(getTrackerById(all, defaults.id), null);
  }

  async preview({ id, kind, ...settings }: TrackerPreviewRequest): Promise<TrackerPreview> {
    const trackers = await this.store.list();
    const now = this.clock.now().toISOString();
    const before = id === undefined ? createBlankTracker(kind, now) : getTrackerById(trackers, id);
    const after = applyTrackerPatch(before, settings, trackers, now);
    return { ...toAdminTracker(after, null), changedSecrets: after.token === before.token ? [] : ['token'] };
  }

  async update(id: string, patch: TrackerPatch, caller: Caller): Promise<Tracker> {
    const all = await this.store.change((trackers) => {
      const before = getTrackerById(trackers, id);
      return trackers.with(
        trackers.indexOf(before),
        applyTrackerPatch(before, patch, trackers, this.clock.now().toISOString()),
      );
    }, caller);
    this.syncJob.wake();
    return this.present(getTrackerById(all, id));
  }

  /** Its items keep their keys and links, and are left to expire. */
  async remove(id: string, caller: Caller): Promise<void> {
    await this.store.change(
      (trackers) => trackers.toSpliced(trackers.indexOf(getTrackerById(trackers, id)), 1),
      caller,
    );
  }

  async test(id: string): Promise<TrackerTest> {
    try {
      await openTracker(getTrackerById(await this.store.list(), id), timeoutSignal(TIMEOUT_MS)).check();
      return { error: null };
    } catch (error) {
      if (error instanceof TrackerError) return { error: error.message };
      throw error;
    }
  }

  private async present(tracker: StoredTracker): Promise<Tracker> {
    const failures = (await this.items.listActive(tracker.id)).flatMap(({ failure }) => failure ?? []);
    return toAdminTracker(tracker, sortBy(failures, ['at']).at(-1)?.message ?? null);
  }
}

function createBlankTracker(kind: TrackerKind, now: string): StoredTracker {
  return {
    id: randomUUID(),
    kind,
    name: '',
    url: kind === 'github' ? GITHUB_URL : '',
    project: '',
    token: '',
    ...structuredClone(TRACKER_DEFAULTS),
    createdAt: now,
    ruleSince: now,
    revision: 0,
  };
}
