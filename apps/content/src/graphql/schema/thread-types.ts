import { defineConnections, PAGING } from './connection-types';

/** The values from `CONTRIBUTOR` on occur only in what was copied from GitHub. */
// prettier-ignore
export const AUTHOR_ASSOCIATIONS: readonly string[] = [
  'OWNER', 'MEMBER', 'COLLABORATOR', 'NONE', 'CONTRIBUTOR', 'FIRST_TIMER', 'FIRST_TIME_CONTRIBUTOR', 'MANNEQUIN',
];

const LABELS_FIELD = `labels(${PAGING}, orderBy: LabelOrder = { field: CREATED_AT, direction: ASC }): LabelConnection`;
const ASSIGNEES_FIELD = `assignees(${PAGING}): UserConnection!`;
const LOCK_FIELDS = 'locked: Boolean!, activeLockReason: LockReason';

/** The fields that issues, pull requests and comments share. */
const POST_FIELDS = `
  id: ID!
  databaseId: Int
  fullDatabaseId: BigInt
  repository: Repository!
  url: URI!
  body: String!
  author: Actor
  authorAssociation: CommentAuthorAssociation!
  viewerDidAuthor: Boolean!
  createdAt: DateTime!
  updatedAt: DateTime!
  reactionGroups: [ReactionGroup!]
`;

const THREAD_FIELDS = `
  ${POST_FIELDS}
  number: Int!
  title: String!
  closed: Boolean!
  closedAt: DateTime
  milestone: Milestone
  comments(${PAGING}): IssueCommentConnection!
  ${LABELS_FIELD}
  ${ASSIGNEES_FIELD}
  ${LOCK_FIELDS}
`;

export const THREAD_TYPES = /* GraphQL */ `
  interface Labelable { ${LABELS_FIELD} }
  interface Assignable { ${ASSIGNEES_FIELD} }
  interface Lockable { ${LOCK_FIELDS} }
  union IssueOrPullRequest = Issue | PullRequest

  type Issue implements Node & Labelable & Assignable & Lockable {
    ${THREAD_FIELDS}
    state: IssueState!
    stateReason: IssueStateReason
    closedByPullRequestsReferences(${PAGING}, includeClosedPrs: Boolean = false): PullRequestConnection
  }

  type PullRequest implements Node & Labelable & Assignable & Lockable {
    ${THREAD_FIELDS}
    state: PullRequestState!
    isDraft: Boolean!
    baseRefName: String!
    headRefName: String!
    headRefOid: GitObjectID!
    headRepository: Repository
    headRepositoryOwner: RepositoryOwner
    isCrossRepository: Boolean!
    mergeable: MergeableState!
    mergeStateStatus: MergeStateStatus!
    merged: Boolean!
    mergedAt: DateTime
    mergedBy: Actor
    mergeCommit: Commit
    closingIssuesReferences(${PAGING}): IssueConnection
  }

  type IssueComment implements Node {
    ${POST_FIELDS}
    includesCreatedEdit: Boolean!
  }

  type PullRequestReviewComment implements Node {
    ${POST_FIELDS}
    path: String!
    line: Int
  }

  type ReactionGroup { content: ReactionContent!, users: ReactingUserConnection!, reactors: ReactorConnection! }
  type ReactingUserConnection { totalCount: Int! }
  type ReactorConnection { totalCount: Int! }
  enum ReactionContent { THUMBS_UP, THUMBS_DOWN, LAUGH, HOORAY, CONFUSED, HEART, ROCKET, EYES }

  enum IssueState { OPEN, CLOSED }
  enum IssueStateReason { COMPLETED, NOT_PLANNED, DUPLICATE, REOPENED }
  enum PullRequestState { OPEN, CLOSED, MERGED }
  enum MergeableState { MERGEABLE, UNKNOWN }
  enum MergeStateStatus { DRAFT, UNKNOWN }
  enum LockReason { OFF_TOPIC, TOO_HEATED, RESOLVED, SPAM }
  enum CommentAuthorAssociation { ${AUTHOR_ASSOCIATIONS.join()} }

  enum IssueOrderField { CREATED_AT, UPDATED_AT, COMMENTS }
  input IssueOrder { field: IssueOrderField!, direction: OrderDirection! }
  input IssueFilters {
    states: [IssueState!]
    labels: [String!]
    assignee: String
    createdBy: String
    mentioned: String
    milestoneNumber: String
    since: DateTime
  }

  ${defineConnections('Issue', 'PullRequest', 'IssueComment')}
`;
