import type { CommentList, Repository } from '@crowsnest/entities';
import { getComment } from '../model/comments.store';
import type { Target } from '../model/reactions.store';
import { getThread } from '../model/threads.store';
import type { Reader } from '../store/reader';

export type TargetRef = { readonly threadNumber: number } | { readonly list: CommentList; readonly commentId: number };

export async function getTarget(reader: Reader, repo: Repository, ref: TargetRef): Promise<Target> {
  if ('threadNumber' in ref) return getThread(reader, repo, ref.threadNumber);
  return (await getComment(reader, repo, ref.list, ref.commentId)).comment;
}
