/** Reports in JSON: CTRF, RSpec's, and the one of GitLab's API. */
import * as z from 'zod';
import { joinMessage, qualify, type TestCase, type TestStatus } from './test-report';

const text = z.string().optional().catch(undefined);

function toStatus(status: string): TestStatus {
  if (status === 'passed' || status === 'success') return 'passed';
  return status === 'failed' || status === 'error' ? 'failed' : 'skipped';
}

const ctrfTestSchema = z
  .object({
    name: z.string(),
    status: z.string(),
    suite: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .catch(undefined),
    message: text,
    trace: text,
    flaky: z.boolean().catch(false),
    retries: z.number().catch(0),
  })
  .transform(({ name, status, suite, message, trace, flaky, retries }): TestCase => ({
    name: qualify([suite ?? []].flat().join(' › '), name),
    status: status === 'passed' && (flaky || retries > 0) ? 'flaky' : toStatus(status),
    message: joinMessage(message, trace),
  }));

const rspecExampleSchema = z
  .object({ full_description: z.string(), status: z.string(), exception: z.object({ message: text }).nullish() })
  .transform((example): TestCase => ({
    name: example.full_description,
    status: toStatus(example.status),
    message: example.exception?.message,
  }));

const gitlabCaseSchema = z
  .object({ name: z.string(), status: z.string(), classname: text, system_output: text, stack_trace: text })
  .transform((test): TestCase => ({
    name: qualify(test.classname, test.name),
    status: toStatus(test.status),
    message: joinMessage(test.system_output, test.stack_trace),
  }));

const gitlabReportSchema = z.object({
  test_suites: z.array(z.object({ name: z.string(), total_time: z.unknown(), test_cases: z.array(gitlabCaseSchema) })),
});

const reportSchema = z.union([
  z.object({ results: z.object({ tests: z.array(ctrfTestSchema) }) }).transform(({ results }) => results.tests),
  z.object({ examples: z.array(rspecExampleSchema) }).transform(({ examples }) => examples),
]);

export function readJsonReport(json: unknown): TestCase[] | undefined {
  return reportSchema.safeParse(json).data;
}

/** GitLab has one suite for each job, with the job's name. */
export function readGitlabSuites(json: unknown): z.infer<typeof gitlabReportSchema>['test_suites'] | undefined {
  return gitlabReportSchema.safeParse(json).data?.test_suites;
}
