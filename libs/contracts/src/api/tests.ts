import * as z from 'zod';
import { queryFlagSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { repoNameSchema } from '../text/repo-name';

/** A test counts as flaky for this long after its last flake. */
export const FLAKY_TEST_DAYS = 30;

export const testResultStatusSchema = z.enum(['passed', 'failed', 'flaky']);
export type TestResultStatus = z.infer<typeof testResultStatusSchema>;

export const trackedTestSchema = z
  .object({
    repo: z.string(),
    workflowName: z.string().nullable(),
    job: z.string().nullable(),
    name: z.string(),
    status: z.enum(['failing', 'passing']).describe('By its latest result'),
    message: z.string().describe('Of its latest failure'),
    failingSince: timestampSchema.nullable(),
    firstFailedCommit: z.string().nullable().describe('The commit on which it began to fail. Null while it passes'),
    lastFailedAt: timestampSchema,
    isFlaky: z.boolean(),
    flakeCount: z.int().describe(`The flakes of the last ${FLAKY_TEST_DAYS} days. Each commit counts once`),
    results: z
      .array(
        z.object({
          status: testResultStatusSchema,
          at: timestampSchema,
          runId: z.string(),
          commit: z.string().nullable(),
        }),
      )
      .describe('Its last results, newest first. `flaky` means that it passed when it was retried'),
  })
  .meta({ id: 'Test' });
export type TrackedTest = z.infer<typeof trackedTestSchema>;

export const testQuerySchema = pageQuerySchema.extend({
  repo: repoNameSchema.optional(),
  flaky: queryFlagSchema.optional().describe('With `true` and no `repo`, the flakiest come first'),
});
export type TestQuery = z.infer<typeof testQuerySchema>;
