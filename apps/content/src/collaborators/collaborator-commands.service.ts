import { invalidField, isSameName, orNotFound, type Permission } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { RepoWriter } from '../core/repo-writer';
import { findUser } from '../model/accounts';
import { grant, revoke } from '../model/collaborators.store';
import type { RepoContext } from '../model/context';

@Injectable()
export class CollaboratorCommandsService {
  constructor(private readonly writer: RepoWriter) {}

  /** The user is added at once, with no invitation, as on GitHub Enterprise Server. */
  add(context: RepoContext, input: string, permission: Permission): Promise<void> {
    return this.writer.editAccess(context, 'admin', async (edit) => {
      const { username } = orNotFound(await findUser(edit.unit, input));
      if (isSameName(username, edit.repo.owner))
        throw invalidField('Repository', 'username', 'is the owner, and cannot be a collaborator', 'custom');
      await grant(edit, { username, permission });
    });
  }

  /** A collaborator may remove themselves. Removing anyone else takes admin rights. */
  remove(context: RepoContext, input: string): Promise<void> {
    return this.writer.editAccess(
      context,
      isSameName(input, context.viewer.username) ? 'read' : 'admin',
      async (edit) => {
        await revoke(edit, orNotFound(await findUser(edit.unit, input)).username);
      },
    );
  }
}
