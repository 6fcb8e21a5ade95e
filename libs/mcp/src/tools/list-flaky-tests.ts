import { FLAKY_TEST_DAYS, parsedString, ROUTES, type TrackedTest } from '@crowsnest/contracts';
import * as z from 'zod';
import { count, cut } from '../answer';
import { parseRepoName } from '../references';
import { defineTool, limitArgument, optional, READS_ONLY, textArgument } from '../tool';

const MAX_PAGES = 5;

export const listFlakyTests = defineTool({
  name: 'list_flaky_tests',
  title: 'List flaky tests',
  description: `Lists the tests that both failed and passed on one commit in the last ${FLAKY_TEST_DAYS} days, the flakiest first. Use it to tell a flaky failure from a real one.`,
  annotations: READS_ONLY,
  input: z.strictObject({
    repo: optional(
      textArgument.pipe(parsedString(parseRepoName, 'must be one repository, as owner/repo or its URL')),
    ).describe('One repository, as `acme/api` or its URL. The default is all.'),
    limit: limitArgument(15),
  }),
  async run({ repo, limit }, { api }) {
    const { items: tests, isComplete } = await api.listUpTo(
      ROUTES.listTests,
      { query: { repo, flaky: true } },
      MAX_PAGES,
    );
    return {
      summary: [
        `${isComplete ? '' : 'At least '}${count(tests.length, 'test is', 'tests are')} known to be flaky.`,
        tests.length === 0 && 'Crowsnest knows only the tests in the reports that it has received. Check the name too.',
        tests.length > limit && `The list is cut to ${limit}. Give \`repo\`, or raise \`limit\`.`,
        !isComplete && 'There are too many tests to read them all, so some flaky ones are missing.',
      ],
      data: {
        tests: tests
          .sort((a, b) => b.flakeCount - a.flakeCount)
          .slice(0, limit)
          .map(presentTest),
      },
    };
  },
});

function presentTest({ repo, job, name, flakeCount, status, lastFailedAt, message }: TrackedTest): object {
  return { repo, job, name, flakeCount, status, lastFailedAt, message: cut(message, 200) };
}
