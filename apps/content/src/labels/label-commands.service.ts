import { invalidField, orNotFound, type LabelPatch, type NewLabel } from '@crowsnest/contracts';
import type { Label } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { RepoWriter } from '../core/repo-writer';
import type { RepoContext } from '../model/context';
import { addLabel, findLabel, getRepoLabels, saveLabels } from '../model/labels';
import { applyPatch } from '../store/patch';

/** Threads hold a label's id, so renaming or deleting one rewrites none of them. */
@Injectable()
export class LabelCommandsService {
  constructor(private readonly writer: RepoWriter) {}

  create(context: RepoContext, request: NewLabel): Promise<Label> {
    return this.writer.editContents(context, 'write', async (edit) => {
      if (findLabel(await getRepoLabels(edit.unit, edit.repo), request.name)) throw nameTaken();
      return addLabel(edit, request);
    });
  }

  update(
    context: RepoContext,
    name: string,
    { name: renamed, new_name = renamed, color, description }: LabelPatch,
  ): Promise<Label> {
    return this.writer.editContents(context, 'write', async (edit) => {
      const labels = await getRepoLabels(edit.unit, edit.repo);
      const before = orNotFound(findLabel(labels, name));
      const after = applyPatch(before, { name: new_name, color, description });
      if (after === before) return before;
      if ((findLabel(labels, after.name) ?? before) !== before) throw nameTaken();
      saveLabels(edit, labels.with(labels.indexOf(before), after));
      edit.emit('label.edited', { label: { id: after.id, name: after.name } });
      return after;
    });
  }

  delete(context: RepoContext, name: string): Promise<void> {
    return this.writer.editContents(context, 'write', async (edit) => {
      const labels = await getRepoLabels(edit.unit, edit.repo);
      const gone = orNotFound(findLabel(labels, name));
      saveLabels(
        edit,
        labels.filter((label) => label !== gone),
      );
      edit.emit('label.deleted', { label: { id: gone.id, name: gone.name } });
    });
  }
}

function nameTaken(): Error {
  return invalidField('Label', 'name', 'already exists', 'already_exists');
}
