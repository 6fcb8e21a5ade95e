/** Finds what GitHub has deleted or transferred, by comparing the copy with a whole list. */
import { commentRanges, Repository, threadRanges, type UpstreamList } from '@crowsnest/entities';
import { findComment } from '../../model/comments.store';
import { getRepoLabels } from '../../model/labels';
import { getMilestoneNumbers } from '../../model/milestones.store';
import { isPull, type Thread } from '../../model/thread';
import { findThread } from '../../model/threads.store';
import { Reader } from '../../store/reader';
import { COMMENT_LIST_OF, removeCopiedComment } from '../copy/copy-comments';
import { removeCopiedLabel } from '../copy/copy-labels';
import { removeCopiedMilestone } from '../copy/copy-milestones';
import { removeCopiedThread } from '../copy/copy-threads';
import type { PolledList } from '../github/upstream-lists';
import { checkRepo } from './check-repo';
import { getListedKeys } from './list-pages';
import { PageCopier } from './page-copier';
import type { SyncContext } from './sync-context';

export async function removeUnlisted(context: SyncContext, list: UpstreamList): Promise<void> {
  const { writer } = context;
  // The list of issues has the pull requests too.
  const lists = list === 'pulls' ? ([list, 'issues'] as const) : [list];
  const listed = new Set((await Promise.all(lists.map((read) => getListedKeys(context, read)))).flat());
  const unlisted = (await getCopiedKeys(context, list)).filter((key) => !listed.has(key));
  if (list === 'labels') return writer.writeAll(unlisted, { write: removeCopiedLabel });
  if (list === 'milestones') return writer.writeAll(unlisted, { write: removeCopiedMilestone });

  for (const key of unlisted) {
    if (!(await isRemovable(context, list, key))) continue;
    // An item can also be unlisted because it is new, or slipped between two pages when another was deleted.
    if (await new PageCopier(context).copyOne(list, key)) continue;
    // Everything is missing once the repository is, and that must not empty the copy.
    const { upstreamName } = context;
    await checkRepo(context);
    if (context.upstreamName !== upstreamName || !(await isRemovable(context, list, key))) continue;
    await writer.edit((edit) =>
      isThreadList(list) ? removeCopiedThread(edit, key, 'api') : removeCopiedComment(edit, list, key, 'api'),
    );
  }
}

function isThreadList(list: PolledList): list is 'issues' | 'pulls' {
  return list === 'issues' || list === 'pulls';
}

async function getCopiedKeys({ scope, table }: SyncContext, list: UpstreamList): Promise<number[]> {
  if (list === 'labels')
    return (await getRepoLabels(table.reader(), { scope })).flatMap(({ upstreamId }) => upstreamId ?? []);
  if (list === 'milestones') return getMilestoneNumbers(table.reader(), { scope });
  const keyRange = isThreadList(list)
    ? threadRanges.all(scope, list === 'issues' ? 'ISSUE' : 'PR')
    : commentRanges.byId(scope, COMMENT_LIST_OF[list]);
  return (await table.allEntries(keyRange, { isKeysOnly: true })).map(({ position }) => Number(position));
}

/** GitHub hides every issue while a repository has them turned off, as it may have before a move to Crowsnest. */
async function isRemovable({ scope, table }: SyncContext, list: PolledList, key: number): Promise<boolean> {
  const reader = table.reader();
  const thread = await findShownThread(reader, scope, list, key);
  return thread !== undefined && (isPull(thread) || (await reader.get(Repository, { scope }))?.has_issues === true);
}

/** Finds the item's thread, unless the item has been removed. A deleted thread keeps its item and its comments. */
async function findShownThread(
  reader: Reader,
  scope: string,
  list: PolledList,
  key: number,
): Promise<Thread | undefined> {
  if (isThreadList(list)) {
    const thread = await findThread(reader, { scope }, key);
    return thread?.deleted_at ? undefined : thread;
  }
  return (await findComment(reader, { scope }, COMMENT_LIST_OF[list], key))?.thread;
}
