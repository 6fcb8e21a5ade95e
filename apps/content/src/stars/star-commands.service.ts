import { Star } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { RepoWriter } from '../core/repo-writer';
import type { RepoContext } from '../model/context';
import { findStar, removeStar } from '../model/stars.store';

@Injectable()
export class StarCommandsService {
  constructor(private readonly writer: RepoWriter) {}

  star(context: RepoContext): Promise<void> {
    return this.writer.edit(context, 'read', async (edit) => {
      if (await findStar(edit.unit, context)) return;
      edit.unit.put(Star, {
        username: context.viewer.username,
        repo_id: edit.repo.id,
        created_at: edit.now,
        ...edit.location,
      });
      edit.count('stars', 1);
      edit.emit('star.created');
    });
  }

  unstar(context: RepoContext): Promise<void> {
    return this.writer.edit(context, 'read', async (edit) => {
      const star = await findStar(edit.unit, context);
      if (star) removeStar(edit, star);
    });
  }
}
