import { constantCase } from 'es-toolkit';
import { buildConversationListing } from '../../comments/comment-queries.service';
import { getAccount, getActiveAssignees } from '../../model/accounts';
import { findForkByOwner } from '../../model/fork-links';
import { getThreadLabels } from '../../model/labels';
import { getThreadMilestone } from '../../model/milestones.store';
import { isVisible } from '../../model/permissions';
import { getNumber } from '../../model/thread';
import { mapListing } from '../../paging/listings';
import { getThreadPageUrl } from '../../presenters/thread.presenter';
import { formatTime } from '../../presenters/view';
import { connectItems, connectListing, type PagingArgs } from '../connection';
import { connectClosedIssues, connectClosingPulls } from './closing-links';
import { connectLabels, type LabelsArgs } from './label.resolvers';
import { getTypeName, type IssueNode, type PullNode, type Resolvers, type ThreadNode } from './nodes';
import { postResolvers } from './post.resolvers';

const threadResolvers: Resolvers<ThreadNode> = {
  ...postResolvers,
  number: ({ thread }) => getNumber(thread),
  title: ({ thread }) => thread.title,
  body: ({ thread }) => thread.body ?? '',
  url: ({ repo, thread }, _, { call }) => getThreadPageUrl(call, repo, thread),
  state: ({ thread }) => thread.status.toUpperCase(),
  closed: ({ thread }) => thread.status !== 'open',
  closedAt: ({ thread }) => formatTime(thread.closed_at),
  locked: ({ thread }) => thread.is_locked ?? false,
  activeLockReason: ({ thread }) => thread.lock_reason && constantCase(thread.lock_reason),
  milestone: async ({ thread }, _, { reader }) => {
    const milestone = await getThreadMilestone(reader, thread);
    return milestone && { milestone };
  },
  labels: async ({ repo, thread }, args: LabelsArgs, context) =>
    connectLabels(context, repo, await getThreadLabels(context.reader, thread), args),
  assignees: async ({ thread }, args: PagingArgs, context) => {
    const logins = await getActiveAssignees(context.reader, thread.assignees);
    return connectItems(context, await Promise.all(logins.map((login) => getAccount(context.reader, login))), args);
  },
  comments: ({ repo, thread }, args: PagingArgs, context) =>
    thread.comments === 0
      ? connectItems(context, [], args)
      : connectListing(
          context,
          mapListing(buildConversationListing(thread), (comment) => ({ repo, comment })),
          args,
        ),
};

export const issueResolvers: Resolvers<IssueNode> = {
  ...threadResolvers,
  stateReason: ({ thread }) => thread.state_reason?.toUpperCase(),
  closedByPullRequestsReferences: connectClosingPulls,
};

export const pullResolvers: Resolvers<PullNode> = {
  ...threadResolvers,
  isDraft: ({ thread }) => thread.is_draft,
  baseRefName: ({ thread }) => thread.target_branch,
  headRefName: ({ thread }) => thread.source_branch,
  headRefOid: ({ thread }) => thread.source_sha ?? '',
  headRepository: async ({ repo, thread: { source_owner } }, _, { reader, viewer }) => {
    const head = source_owner === undefined ? repo : await findForkByOwner(reader, repo, source_owner);
    return head && (await isVisible(reader, head, viewer)) ? head : null;
  },
  headRepositoryOwner: async ({ repo, thread }, _, { reader }) => {
    const owner = await getAccount(reader, thread.source_owner ?? repo.owner);
    return getTypeName(owner) === 'Bot' ? null : owner;
  },
  isCrossRepository: ({ thread }) => thread.source_owner !== undefined,
  // A mirror does not know whether GitHub has found conflicts.
  mergeable: ({ repo, thread }) => (thread.status === 'open' && !repo.mirror ? 'MERGEABLE' : 'UNKNOWN'),
  // `CLEAN` would say that the checks have passed.
  mergeStateStatus: ({ thread }) => (thread.status === 'open' && thread.is_draft ? 'DRAFT' : 'UNKNOWN'),
  merged: ({ thread }) => thread.status === 'merged',
  mergedAt: ({ thread }) => (thread.status === 'merged' ? formatTime(thread.closed_at) : null),
  mergedBy: ({ thread: { status, closed_by } }, _, { reader }) =>
    status === 'merged' && closed_by ? getAccount(reader, closed_by) : null,
  mergeCommit: ({ thread }) =>
    thread.status === 'merged' && thread.merge_commit_sha ? { oid: thread.merge_commit_sha } : null,
  closingIssuesReferences: connectClosedIssues,
};
