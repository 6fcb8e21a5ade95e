import type { StarredQuery } from '@crowsnest/contracts';
import { repoRanges, Star, type Repository, type User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { visibleRepo, type Visit } from '../collaborators/rights';
import type { Listing } from '../lists/read-page';
import { fromRange, sortedBy } from '../lists/sources';
import type { RepoEdit } from '../repos/repo-edit';
import { RepoEditor } from '../repos/repo-editor';
import { byUpdate } from '../repos/repo-lists';
import type { Reader } from '../store/reader';

export interface Starred {
  readonly star: Star;
  readonly repo: Repository;
}

@Injectable()
export class StarsService {
  constructor(private readonly editor: RepoEditor) {}

  star(visit: Visit): Promise<void> {
    return this.editor.edit(visit, 'read', async (edit) => {
      if (await findStar(edit.work, visit)) return;
      edit.work.put(Star, {
        username: visit.viewer.username,
        repo_id: edit.repo.id,
        created_at: edit.now,
        ...edit.place,
      });
      edit.count('stars', 1);
      edit.announce('star.created');
    });
  }

  unstar(visit: Visit): Promise<void> {
    return this.editor.edit(visit, 'read', async (edit) => {
      const star = await findStar(edit.work, visit);
      if (star) removeStar(edit, star);
    });
  }
}

export function findStar(reader: Reader, { viewer, repo }: Visit): Promise<Star | undefined> {
  return reader.get(Star, { username: viewer.username, scope: repo.scope });
}

export function removeStar(edit: RepoEdit, star: Star): void {
  edit.work.remove(Star, star);
  edit.count('stars', -1);
  edit.announce('star.deleted');
}

export function stargazersOf({ scope, stars }: Repository): Listing<Star> {
  return {
    sources: [fromRange(repoRanges.stargazers(scope), (star: Star) => star)],
    isDescending: false,
    total: stars,
  };
}

export function starredBy(login: string, viewer: User, { sort, direction = 'desc' }: StarredQuery): Listing<Starred> {
  const resolve = async (star: Star, reader: Reader): Promise<Starred | undefined> => {
    const repo = await visibleRepo(reader, star.scope, viewer);
    return repo && { star, repo };
  };
  const source =
    sort === 'created'
      ? fromRange(repoRanges.starsByCreation(login), resolve)
      : sortedBy([fromRange(repoRanges.starsOf(login), resolve)], ({ repo }) => byUpdate(repo));
  return { sources: [source], isDescending: direction === 'desc' };
}
