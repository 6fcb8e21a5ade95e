import { z } from 'zod';
import { MEGABYTE } from '../limits';

export const DIAGNOSIS_LIMITS = {
  excerptLines: 30,
  lineCharacters: 400,
  headlineCharacters: 240,
  testNameCharacters: 300,
  testMessageCharacters: 1_000,
  /** The names that one diagnosis lists. */
  failedTests: 50,
  /** The failed and flaky tests that are taken from one report. */
  failuresPerReport: 500,
  reportBytes: 50 * MEGABYTE,
  filesPerArchive: 20_000,
  /** The reports in one zip, together. */
  unpackedBytes: 100 * MEGABYTE,
} as const;

export const CATEGORIES = ['code', 'infrastructure', 'unknown'] as const;
export const categorySchema = z.enum(CATEGORIES);
export type Category = z.infer<typeof categorySchema>;

export const excerptLineSchema = z.object({
  line: z.int().describe('Counts from 1, with the log split at each line feed'),
  text: z.string(),
});
export type ExcerptLine = z.infer<typeof excerptLineSchema>;

export const testCountsSchema = z.object({ passed: z.int(), failed: z.int(), skipped: z.int(), flaky: z.int() });
export type TestCounts = z.infer<typeof testCountsSchema>;

/** What a log or a test report says about a failure. */
export const explanationSchema = z.object({
  headline: z.string().nullable().describe('The failure in one line'),
  excerpt: z.array(excerptLineSchema),
  keyLine: z.int().nullable().describe('The line of the excerpt that the headline comes from'),
  step: z.string().nullable().describe('The step that the key line is in'),
  failedTests: z.array(z.string()),
  category: categorySchema,
  categoryLine: z.int().nullable().describe('The line of the excerpt that decided the category'),
  signature: z
    .string()
    .nullable()
    .describe('The kind of error and its subject, such as `host:registry.example.com`. Null if there is no subject'),
  warnings: z.array(z.string()).describe('What could not be read'),
});
export type Explanation = z.infer<typeof explanationSchema>;
