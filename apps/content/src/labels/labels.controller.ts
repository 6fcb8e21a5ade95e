import { orNotFound, labelPatchSchema, newLabelSchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { labelNamed, labelsOf } from './labels';
import { LabelsService } from './labels.service';
import { pageOfLabels, presentLabel } from './present';

@Controller()
export class LabelsController {
  constructor(private readonly labels: LabelsService) {}

  @Serves(ROUTES['issues/list-labels-for-repo'])
  async list(@InRepo() call: RepoCall): Promise<Json[]> {
    return pageOfLabels(call, await labelsOf(call.reader, call.repo));
  }

  @Serves(ROUTES['issues/get-label'])
  async get(@InRepo() call: RepoCall): Promise<Json> {
    return presentLabel(
      call,
      call.repo,
      orNotFound(labelNamed(await labelsOf(call.reader, call.repo), call.param('name'))),
    );
  }

  @Serves(ROUTES['issues/create-label'])
  async create(@InRepo() call: RepoCall): Promise<Json> {
    return call.created(
      presentLabel(call, call.repo, await this.labels.create(call, call.body('Label', newLabelSchema))),
    );
  }

  @Serves(ROUTES['issues/update-label'])
  async update(@InRepo() call: RepoCall): Promise<Json> {
    return presentLabel(
      call,
      call.repo,
      await this.labels.update(call, call.param('name'), call.body('Label', labelPatchSchema)),
    );
  }

  @Serves(ROUTES['issues/delete-label'])
  delete(@InRepo() call: RepoCall): Promise<void> {
    return this.labels.delete(call, call.param('name'));
  }
}
