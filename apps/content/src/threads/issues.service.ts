import { ApiError, type IssuePatch, type NewIssue, type Permission } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { covers, demandToReopen, demandUnlessAuthor, type Visit } from '../collaborators/rights';
import { INCIDENTS_SCOPE, ticketIdOf } from '../discussions/incidents';
import { labelsOn, type Label } from '../labels/labels';
import { RepoEditor } from '../repos/repo-editor';
import { patched } from '../store/patch';
import { withState, type Thread } from './thread';
import { getThread, newThreadFields, saveThread, takeNumber } from './threads.store';
import { triaged, type Triage } from './triage';

/** What the issue routes do, to issues and to pull requests alike. */
@Injectable()
export class IssuesService {
  constructor(private readonly editor: RepoEditor) {}

  /** As on GitHub, labels and assignees from someone who may not set them are dropped in silence. */
  create(visit: Visit, request: NewIssue): Promise<Thread> {
    return this.editor.editContents(visit, 'read', async (edit, held) => {
      if (!edit.repo.has_issues) throw new ApiError('gone', 'Issues are disabled for this repo');
      const issue = {
        issue_number: await takeNumber(edit, 'Issue'),
        ...(await newThreadFields(edit, visit.viewer, request)),
      };
      return saveThread(edit, undefined, covers(held, 'triage') ? await triaged(edit, issue, request, visit) : issue);
    });
  }

  update(visit: Visit, number: number, patch: IssuePatch): Promise<Thread> {
    return this.editor.editContents(visit, 'read', async (edit, held) => {
      const before = await getThread(edit.work, edit.repo, number);
      const reworded = patched(before, { title: patch.title, body: patch.body });
      if (ticketIdOf(before) && reworded.title !== before.title)
        throw new ApiError('forbidden', "A discussion's title follows its ticket.");
      demandUnlessAuthor(visit.viewer, before, held, reworded === before ? 'triage' : 'write');
      if (patch.state === 'open') demandToReopen(visit.viewer, before, held);
      const after = withState(reworded, patch, edit);
      return saveThread(edit, before, covers(held, 'triage') ? await triaged(edit, after, patch, visit) : after);
    });
  }

  /** `decide` makes the new lists from the present ones. */
  triage(
    visit: Visit,
    number: number,
    needed: Permission,
    decide: (labels: Label[], assignees: string[]) => Triage,
  ): Promise<Thread> {
    return this.editor.editContents(visit, needed, async (edit, held) => {
      const before = await getThread(edit.work, edit.repo, number);
      if (!covers(held, 'triage')) return before;
      const wanted = decide(await labelsOn(edit.work, before), before.assignees ?? []);
      return saveThread(edit, before, await triaged(edit, before, wanted, visit));
    });
  }

  /** The item stays, out of every index, so that its number answers 410 and is never used again. */
  delete(visit: Visit, number: number, get: typeof getThread = getThread): Promise<void> {
    return this.editor.editContents(visit, 'write', async (edit) => {
      const before = await get(edit.work, edit.repo, number);
      if (edit.repo.scope === INCIDENTS_SCOPE)
        throw new ApiError('forbidden', "The issues of the tickets' repository cannot be deleted.");
      await saveThread(edit, before, { ...before, deleted_at: edit.now });
    });
  }
}
