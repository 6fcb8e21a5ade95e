/**
 * The entities whose items skip dynamodb-toolbox's parser and formatter, because these took more than 5% of the CPU
 * time in a workload of `npm run bench -- --profile DIR`. Such an entity must be plain: no defaults, links, transforms
 * or `savedAs`. A test checks that.
 */
export const HOT_PATH_ENTITIES: ReadonlySet<string> = new Set([
  // Every failure writes these five. The toolbox took 11% of reporting a failure, 54% of listing tickets and 34% of
  // reading a history.
  'Ticket',
  'Repo',
  'HistoryPage',
  'ListEntry',
  'Unsent',
  // The toolbox took 6% of opening a ticket.
  'Alias',
  'Document',
  'Discussion',
  // The toolbox took 14% of creating an issue, 23% of creating a comment and 17% of getting an issue.
  'Issue',
  'IssueComment',
  'CommentId',
  'Repository',
]);
