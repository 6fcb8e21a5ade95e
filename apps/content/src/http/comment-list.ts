import type { CommentList } from '@crowsnest/entities';
import type { ApiCall } from './api-call';

/** The issue routes serve conversation comments, and the pull request routes serve line comments. */
export function getRequestedCommentList(call: ApiCall): CommentList {
  return call.exchange.request.routeOptions.url?.includes('/pulls/') ? 'LINE' : 'CONVERSATION';
}
