/** Decides which candidates of a radar's source are on the radar. */
import type { Momentum } from '@crowsnest/contracts';
import type { RadarLimits } from '@crowsnest/settings';
import { orderBy } from 'es-toolkit';
import { isMomentumCurrent } from './momentum';
import type { Entry } from './radar-limits';

export interface Candidate {
  readonly github_id: number;
  readonly stars: number;
  readonly momentum: Momentum | null;
}

export interface FillContext {
  readonly radarId: string;
  /** The entries of all of the user's radars. */
  readonly entries: readonly Entry[];
  /** The source's candidates, except those that the radar's owner has hidden. */
  readonly candidates: readonly Candidate[];
  readonly limits: RadarLimits;
  /** The source's own limit. */
  readonly maxChosen?: number;
  /** If true, only free room is filled. */
  readonly keepsEntries: boolean;
  readonly now: Date;
}

/** Returns the ids of the radar's entries that are not pinned. They get the room that all other entries leave. */
export function chooseEntries({
  radarId,
  entries,
  candidates,
  limits,
  maxChosen = Infinity,
  keepsEntries,
  now,
}: FillContext): number[] {
  const getIds = (matches: (entry: Entry) => boolean): Set<number> =>
    new Set(entries.filter(matches).map(({ github_repo_id }) => github_repo_id));
  const current = getIds(({ radar_id, is_pinned }) => radar_id === radarId && !is_pinned);
  const pinned = getIds(({ radar_id, is_pinned }) => radar_id === radarId && is_pinned);
  const tracked = getIds(({ radar_id, is_pinned }) => radar_id !== radarId || is_pinned);
  // At equal scores an entry keeps its place, so that a quiet day changes nothing.
  const ranked = orderBy(
    candidates,
    [
      ({ momentum }) => (momentum && isMomentumCurrent(momentum, now) ? momentum.score : 0),
      ({ github_id }) => Number(current.has(github_id)),
      'stars',
      'github_id',
    ],
    ['desc', 'desc', 'desc', 'asc'],
  ).map(({ github_id }) => github_id);

  const room = Math.min(maxChosen, limits.reposPerRadar - pinned.size);
  const chosen: number[] = [];
  for (const id of new Set([...(keepsEntries ? current : []), ...ranked])) {
    if (chosen.length >= room) break;
    if (pinned.has(id) || (!tracked.has(id) && tracked.size >= limits.reposPerUser)) continue;
    chosen.push(id);
    tracked.add(id);
  }
  return chosen;
}
