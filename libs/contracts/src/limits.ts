export const MEGABYTE = 1024 * 1024;

export const LIMITS = {
  webhookBodyBytes: 25 * MEGABYTE,
  bodyBytes: 5 * MEGABYTE,
  uploadBytes: 200 * MEGABYTE,
  reposPerImport: 200_000,
  recoveryDays: 30,
  sessionDays: 30,
  eventsPerBatch: 1_000,
  jsonDepth: 64,
  messageCharacters: 4_000,
  nameCharacters: 255,
  urlCharacters: 2_000,
  pageItems: 100,
  patternsPerToken: 50,
  workflowsPerRepo: 200,
  runMemoryDays: 35,
  historyDays: 400,
  deadLetterDays: 35,
} as const;

export const CONTENT_LIMITS = {
  titleCharacters: 255,
  bodyBytes: 262_144,
  newPullBodyCharacters: 65_536,
  nameCharacters: 255,
  repoNameCharacters: 100,
  descriptionCharacters: 1_000,
  labelCharacters: 50,
  labelDescriptionCharacters: 100,
  labelsPerIssue: 100,
  labelsPerRepo: 500,
  assigneesPerIssue: 10,
  /** Keys have six digits. */
  highestNumber: 999_999,
  itemsReadPerList: 10_000,
  excerptCharacters: 500,
} as const;
