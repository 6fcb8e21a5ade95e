/**
 * The entities whose items skip dynamodb-toolbox's parser and formatter, because these took more than 5% of the CPU
 * time
 * in a workload of `npm run bench -- --profile DIR`. Such an entity must be plain: no defaults, links, transforms or
 * `savedAs`. A test checks that.
 */
export const HOT_PATH_ENTITIES: ReadonlySet<string> = new Set([
  // Every failure writes these four, which took 11% together. Listing tickets took 54%, and a history 34%.
  'Ticket',
  'Repo',
  'HistoryPage',
  'Unsent',
  // Creating an issue took 14%, creating a comment 23%, and getting an issue 17%.
  'Issue',
  'IssueComment',
  'Repository',
]);
