import type { UpstreamMilestone } from '@crowsnest/contracts';
import { Milestone } from '@crowsnest/entities';
import { deleteMilestone, findMilestone, saveMilestone, type MilestoneFields } from '../../model/milestones.store';
import { isSameItem, markDeleted, toPlaceholder, wasDeleted, type CopyEdit } from './copy-edit';

export async function copyMilestone(edit: CopyEdit, upstream: UpstreamMilestone): Promise<Milestone> {
  const { number: milestone_number, creator, description, due_on, closed_at, ...rest } = upstream;
  const before = await findMilestone(edit.unit, edit.repo, milestone_number);
  const fields: MilestoneFields = {
    id: before?.id ?? (await edit.nextId()),
    milestone_number,
    creator: toPlaceholder(edit.repo, creator),
    // These are set even if GitHub leaves them out, so that clearing one counts as a change.
    description,
    due_on,
    closed_at,
    ...rest,
  };
  return before && isSameItem(before, { ...before, ...fields }) ? before : saveMilestone(edit, fields);
}

/** A thread shows its milestone as it once was, so that only fills in for a milestone that has not been listed yet. */
export async function copyMilestoneOfThread(
  edit: CopyEdit,
  upstream: UpstreamMilestone | undefined,
): Promise<Milestone | undefined> {
  if (!upstream) return undefined;
  const known = await findMilestone(edit.unit, edit.repo, upstream.number);
  return known ?? ((await wasDeleted(edit, 'milestones', upstream.number)) ? undefined : copyMilestone(edit, upstream));
}

export async function removeCopiedMilestone(edit: CopyEdit, number: number): Promise<void> {
  const milestone = await findMilestone(edit.unit, edit.repo, number);
  if (!milestone) return;
  await deleteMilestone(edit, milestone);
  markDeleted(edit, 'milestones', number);
}
