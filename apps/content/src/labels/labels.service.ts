import { orNotFound, invalidField, type LabelPatch, type NewLabel } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import type { Visit } from '../collaborators/rights';
import { RepoEditor } from '../repos/repo-editor';
import { patched } from '../store/patch';
import { addLabel, labelNamed, labelsOf, saveLabels, type Label } from './labels';

/** Threads hold a label's id, so renaming or deleting one rewrites none of them. */
@Injectable()
export class LabelsService {
  constructor(private readonly editor: RepoEditor) {}

  create(visit: Visit, request: NewLabel): Promise<Label> {
    return this.editor.editContents(visit, 'write', async (edit) => {
      if (labelNamed(await labelsOf(edit.work, edit.repo), request.name)) throw nameTaken();
      return addLabel(edit, request);
    });
  }

  update(
    visit: Visit,
    name: string,
    { name: renamed, new_name = renamed, color, description }: LabelPatch,
  ): Promise<Label> {
    return this.editor.editContents(visit, 'write', async (edit) => {
      const labels = await labelsOf(edit.work, edit.repo);
      const before = orNotFound(labelNamed(labels, name));
      const after = patched(before, { name: new_name, color, description });
      if (after === before) return before;
      if ((labelNamed(labels, after.name) ?? before) !== before) throw nameTaken();
      saveLabels(edit, labels.with(labels.indexOf(before), after));
      edit.announce('label.edited', { label: { id: after.id, name: after.name } });
      return after;
    });
  }

  delete(visit: Visit, name: string): Promise<void> {
    return this.editor.editContents(visit, 'write', async (edit) => {
      const labels = await labelsOf(edit.work, edit.repo);
      const gone = orNotFound(labelNamed(labels, name));
      saveLabels(
        edit,
        labels.filter((label) => label !== gone),
      );
      edit.announce('label.deleted', { label: { id: gone.id, name: gone.name } });
    });
  }
}

function nameTaken(): Error {
  return invalidField('Label', 'name', 'already exists', 'already_exists');
}
