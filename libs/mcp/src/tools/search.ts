import { ROUTES, type SearchResult } from '@crowsnest/contracts';
import * as z from 'zod';
import { count } from '../answer';
import { defineTool, limitArgument, READS_ONLY, textArgument } from '../tool';

export const search = defineTool({
  name: 'search',
  title: 'Search',
  description:
    'Searches issues, pull requests, their comments, tickets and earlier failures, the best match first. Use it to learn whether an error has been seen before. Every word must match, so give a few distinctive ones, such as an error code, and no line numbers.',
  annotations: READS_ONLY,
  input: z.strictObject({
    query: textArgument.describe(
      'Words, "phrases" and the qualifiers of GitHub\'s search, such as `repo:acme/api`, `org:acme`, `is:open`, `label:bug` and `author:mona`. `is:issue`, `is:pr`, `is:ticket` and `is:diagnosis` choose one kind. Put text that has a colon in quotes.',
    ),
    limit: limitArgument(10),
  }),
  async run({ query: q, limit }, { api }) {
    const { items, total, isTotalExact, isIndexComplete } = await api.call(ROUTES.search, { query: { q, limit } });
    return {
      summary: [
        `${isTotalExact ? '' : 'At least '}${count(total, 'item matches', 'items match')}.`,
        total === 0 && 'Try fewer words. Only the repositories that Crowsnest hosts or mirrors have their issues here.',
        total > items.length && `The list is cut to ${items.length}. Add words or qualifiers, or raise \`limit\`.`,
        !isIndexComplete && 'Warning: The search index is still being built, so matches may be missing.',
      ],
      data: { results: items.map(presentResult) },
    };
  },
});

/** get_issue takes the reference of an issue or a pull request, and explain_ticket that of the others. */
function presentResult({ kind, repo, number, title, state, updatedAt, snippet, url }: SearchResult): object {
  const reference = number === null ? repo : `${repo}#${number}`;
  const excerpt = snippet.map(({ text }) => text).join('');
  return { kind, reference, title, state, updatedAt, excerpt: excerpt && excerpt !== title ? excerpt : undefined, url };
}
