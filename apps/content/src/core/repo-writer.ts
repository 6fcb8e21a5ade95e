import { notFound, type Permission } from '@crowsnest/contracts';
import { Repository } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { getAccountQueueName } from '../model/accounts';
import type { RepoContext } from '../model/context';
import { actsAsOwner, assertNotMirror, getPermission, requirePermission } from '../model/permissions';
import { RepoEdit } from '../model/repo-edit';
import { WriteQueues } from '../store/write-queues';

type Step<T> = (edit: RepoEdit, granted: Permission) => Promise<T>;

/** Runs a user's writes to a repository. Permissions are checked against the same version that the write replaces. */
@Injectable()
export class RepoWriter {
  constructor(private readonly queues: WriteQueues) {}

  /** Runs `step` if the viewer has the needed permission, and the repository is not a mirror. */
  edit<T>(context: RepoContext, needed: Permission, step: Step<T>, queueName = context.repo.scope): Promise<T> {
    return this.run(context, queueName, (edit, granted) => {
      assertNotMirror(edit.repo);
      requirePermission(granted, needed);
      return step(edit, granted);
    });
  }

  /** For a change of collaborators. It is the one write that a mirror allows, so that admins can let people in. */
  editAccess<T>(context: RepoContext, needed: Permission, step: Step<T>): Promise<T> {
    return this.run(context, context.repo.scope, (edit, granted) => {
      if (!actsAsOwner(context.viewer, edit.repo)) {
        if (needed !== 'read') assertNotMirror(edit.repo);
        requirePermission(granted, needed);
      }
      return step(edit, granted);
    });
  }

  /** For a write that also changes an account's counts, and therefore waits in that account's queue. */
  editWithAccount<T>(context: RepoContext, login: string, needed: Permission, step: Step<T>): Promise<T> {
    return this.edit(context, needed, step, getAccountQueueName(login));
  }

  /** For writes to issues, pull requests, comments, labels and reactions, which an archived repository refuses. */
  editContents<T>(context: RepoContext, needed: Permission, step: Step<T>): Promise<T> {
    return this.edit(context, needed, (edit, granted) => {
      edit.assertNotArchived();
      return step(edit, granted);
    });
  }

  private run<T>(
    { repo: { scope }, viewer, traceparent, editableTeams }: RepoContext,
    queueName: string,
    step: Step<T>,
  ): Promise<T> {
    return this.queues.run(queueName, async (unit) => {
      const repo = await unit.get(Repository, { scope });
      const granted = repo && (await getPermission(unit, repo, viewer));
      if (!granted) throw notFound();
      return step(new RepoEdit(unit, repo, viewer.username, traceparent, editableTeams), granted);
    });
  }
}
