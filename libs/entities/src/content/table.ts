import { Entity } from 'dynamodb-toolbox/entity';
import { item, number } from 'dynamodb-toolbox/schema';
import { sharedTable, type DynamoConnection, type ItemKey } from '../tables';
import { Membership, Organization, User } from './accounts';
import { PendingClosing } from './closings';
import { CommentId, IssueComment, PRComment, Reaction, ReactionById } from './comments';
import { CONTENT_INDEXES, defineEntity, singleItemKey, type EntityDefinition } from './entity-definition';
import { Milestone, MilestoneIndex } from './milestones';
import { ListPageItem, MirrorItem, PullCommit, SyncStateItem, Tombstone, UpstreamId, UpstreamName } from './mirrors';
import { Collaborator, Fork, Labels, Purge, RepoId, RepoName, Repository, Star } from './repositories';
import { Participant, SummaryBackfill, SummaryBlock } from './thread-summaries';
import { Counter, Discussion, Issue, PullRequest } from './threads';

/** How many blocks of integer ids have been handed out. */
export const IdBlocks = defineEntity('IdBlocks', item({ taken: number() }), () => singleItemKey('IDBLOCKS'));

const DEFINITIONS: readonly EntityDefinition[] = [
  User,
  Organization,
  Membership,
  IdBlocks,
  Repository,
  RepoName,
  RepoId,
  Purge,
  Collaborator,
  Fork,
  Star,
  Labels,
  Issue,
  Discussion,
  PullRequest,
  Counter,
  IssueComment,
  PRComment,
  CommentId,
  Reaction,
  ReactionById,
  Milestone,
  MilestoneIndex,
  SummaryBlock,
  Participant,
  SummaryBackfill,
  PendingClosing,
  MirrorItem,
  SyncStateItem,
  ListPageItem,
  Tombstone,
  PullCommit,
  UpstreamName,
  UpstreamId,
];

export class ContentEntities {
  readonly spec = sharedTable('content', this.connection, CONTENT_INDEXES);
  readonly table = this.spec.table;

  private readonly byName = new Map<string, Entity>(
    DEFINITIONS.map((definition) => {
      const { name, schema } = definition;
      const computeKey = (key: unknown): ItemKey => definition.getKey(key as never);
      return [name, new Entity({ name, schema, table: this.table, timestamps: false, computeKey })];
    }),
  );

  constructor(private readonly connection: DynamoConnection) {}

  named(name: string): Entity {
    const entity = this.byName.get(name);
    if (!entity) throw new Error(`The content table has no entity ${name}`);
    return entity;
  }
}
