/** Finds things by their node ids, as far as the viewer may see them. */
import { truncate } from '@crowsnest/contracts';
import { RepoId, type Repository } from '@crowsnest/entities';
import { findAccount, type Account } from '../../model/accounts';
import { findComment } from '../../model/comments.store';
import { getRepoLabels } from '../../model/labels';
import { getRepoMilestones } from '../../model/milestones.store';
import { findVisibleRepo } from '../../model/permissions';
import { parseNodeId } from '../../presenters/view';
import { getIdBlock } from '../../store/content-table';
import { loadThread } from '../../threads/thread-listings';
import { couldNotResolve } from '../api-errors';
import type { GraphqlContext } from '../graphql-context';
import {
  getTypeName,
  type CommentNode,
  type IssueNode,
  type LabelNode,
  type MilestoneNode,
  type Node,
  type PullNode,
} from './nodes';

interface NodesByType {
  User: Account;
  Repository: Repository;
  Issue: IssueNode;
  PullRequest: PullNode;
  IssueComment: CommentNode;
  Label: LabelNode;
  Milestone: MilestoneNode;
}

const ACCOUNT_TYPES = ['User', 'Organization'];

export async function getNode(context: GraphqlContext, nodeId: string): Promise<Node> {
  const parsed = parseNodeId(nodeId);
  const node = parsed && (await findNode(context, parsed.type, parsed.id));
  if (!node) throw couldNotResolve(`a node with the global id of '${truncate(nodeId, 100)}'`);
  return node;
}

export async function getNodeOfType<Type extends keyof NodesByType>(
  context: GraphqlContext,
  nodeId: string,
  ...types: Type[]
): Promise<NodesByType[Type]> {
  // Finding an account takes a lookup, which a mutation may not have asked for.
  const isUnwantedAccount = ACCOUNT_TYPES.includes(parseNodeId(nodeId)?.type ?? '') && !types.includes('User' as Type);
  const node = isUnwantedAccount ? undefined : await getNode(context, nodeId);
  if (node && types.includes(getTypeName(node) as Type)) return node as NodesByType[Type];
  throw couldNotResolve(`${types.join(' or ')} node with the global id of '${nodeId}'`);
}

async function findNode(context: GraphqlContext, type: string, id: number): Promise<Node | undefined> {
  const { reader, viewer } = context;
  if (ACCOUNT_TYPES.includes(type)) {
    const account = (await getAccountsById(context)).get(id);
    return account && getTypeName(account) === type ? account : undefined;
  }
  // Each block of ids belongs to one repository.
  const pointer = await reader.get(RepoId, { id: getIdBlock(id) });
  const repo = await findVisibleRepo(reader, pointer?.scope, viewer);
  return repo && findInRepo(context, repo, type, id);
}

async function findInRepo(
  context: GraphqlContext,
  repo: Repository,
  type: string,
  id: number,
): Promise<Node | undefined> {
  const { reader } = context;
  switch (type) {
    case 'Repository':
      return repo.id === id ? repo : undefined;
    case 'Issue':
    case 'PullRequest': {
      // On REST's issue routes, a pull request has the node id of an issue.
      const summary = (await context.getSummaries(repo)).find(({ pull, id: threadId }) =>
        type === 'Issue' ? (pull?.issueId ?? threadId) === id : pull && threadId === id,
      );
      const thread = summary && (await loadThread(reader, repo, summary));
      return thread && { repo, thread };
    }
    case 'IssueComment':
    case 'PullRequestReviewComment': {
      const found = await findComment(reader, repo, type === 'IssueComment' ? 'CONVERSATION' : 'LINE', id);
      return found && { repo, comment: found.comment };
    }
    case 'Label': {
      const label = (await getRepoLabels(reader, repo)).find((candidate) => candidate.id === id);
      return label && { repo, label };
    }
    case 'Milestone': {
      const milestone = (await getRepoMilestones(reader, repo)).find((candidate) => candidate.id === id);
      return milestone && { milestone };
    }
    default:
      return undefined;
  }
}

/** Accounts are stored by name, and only the gateway can list the names. */
function getAccountsById(context: GraphqlContext): Promise<Map<number, Account>> {
  const { users, organizations } = context.lookups.getAccounts();
  return context.memoize('accounts', async () => {
    const logins = [...users.map(({ login }) => login), ...organizations];
    const accounts = await Promise.all(logins.map((login) => findAccount(context.reader, login)));
    return new Map(accounts.flatMap((account) => (account ? [[account.id, account]] : [])));
  });
}
