import { Star } from '@crowsnest/entities';
import type { Reader } from '../store/reader';
import type { RepoContext } from './context';
import type { RepoEdit } from './repo-edit';

export function findStar(reader: Reader, { viewer, repo }: RepoContext): Promise<Star | undefined> {
  return reader.get(Star, { username: viewer.username, scope: repo.scope });
}

export function removeStar(edit: RepoEdit, star: Star): void {
  edit.unit.remove(Star, star);
  edit.count('stars', -1);
  edit.emit('star.deleted');
}
