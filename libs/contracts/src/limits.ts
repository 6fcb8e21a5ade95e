export const MEGABYTE = 1024 * 1024;

export const LIMITS = {
  webhookBodyBytes: 25 * MEGABYTE,
  bodyBytes: 5 * MEGABYTE,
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
