/** Reads what has changed in one of GitHub's lists. */
import { upstreamIssueSchema } from '@crowsnest/contracts';
import { compact } from 'es-toolkit';
import * as z from 'zod';
import {
  chooseSince,
  getPollUrl,
  PAGE_SIZE,
  takesSince,
  undefinedIfMissing,
  type PolledList,
} from '../github/upstream-lists';
import { PageCopier, toArray } from './page-copier';
import { getListState, type SyncContext } from './sync-context';

/** A larger change is left to a full pass, which can be interrupted. */
const MAX_PAGES = 10;

export type PollResult = 'unchanged' | 'changed' | 'too-many';

const updateTimesSchema = z.array(upstreamIssueSchema.pick({ updated_at: true }).optional().catch(undefined));

export async function pollList(context: SyncContext, list: PolledList): Promise<PollResult> {
  const { github, upstreamName } = context;
  const listState = getListState(context, list);
  const { since = '', etag } = listState;
  const first = await undefinedIfMissing(github.get(getPollUrl(upstreamName, list, since), { etag }));
  if (first?.body === undefined) return 'unchanged';

  const copier = new PageCopier(context);
  const times: string[] = [];
  let hasMore = true;
  for (let [page, count] = [first, 1]; hasMore; count++) {
    const items = await copier.copy(list, page.body);
    const recent = compact(items.map(({ updated_at }) => updated_at)).filter((time) => time >= since);
    times.push(...recent);
    const { next } = page.links;
    hasMore = next !== undefined && recent.length === items.length;
    if (!hasMore || !next || count === MAX_PAGES) break;
    page = await github.get(next);
  }

  // A new `since` is a new address, whose first answer costs quota. So it moves only when the answers have grown long.
  listState.since = times.length > PAGE_SIZE / 2 ? chooseSince(times, context.now()) : listState.since;
  listState.etag = first.etag;
  listState.isServed = true;
  if (takesSince(list) && (listState.since ?? '') !== since) listState.etag = undefined;
  return hasMore ? 'too-many' : 'changed';
}

/** Notes where polling is to start. Call it before the list is imported, so that no change in between is missed. */
export async function markPollStart(context: SyncContext, list: PolledList): Promise<void> {
  const response = await undefinedIfMissing(context.github.get(getPollUrl(context.upstreamName, list)));
  const times = updateTimesSchema.parse(toArray(response?.body ?? [])).flatMap((item) => item?.updated_at ?? []);
  context.state.lists[list] = { since: chooseSince(times, context.now()), isServed: response !== undefined };
}
