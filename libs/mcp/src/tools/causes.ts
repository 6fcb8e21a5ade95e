import { describeProgress, keywordSchema, LIMITS, ROUTES, TICKET_STATUSES, type Cause } from '@crowsnest/contracts';
import * as z from 'zod';
import { count, cut, ToolError } from '../answer';
import type { Api } from '../api';
import { parseId, unwrap } from '../references';
import { defineTool, limitArgument, optional, READS_ONLY, textArgument } from '../tool';
import { presentExcerpt } from './excerpts';

const MAX_REPOS_SHOWN = 25;
const MAX_CHOICES_SHOWN = 10;

export const listCauses = defineTool({
  name: 'list_causes',
  title: 'List causes',
  description:
    'Lists causes, newest first. A cause is one fault that breaks several repositories, such as a registry that is down. Look here before you fix a repository, because its code may not be at fault.',
  annotations: READS_ONLY,
  input: z.strictObject({
    status: optional(keywordSchema(TICKET_STATUSES)).describe(
      'The default is `open`. `done` lists those that are over.',
    ),
    limit: limitArgument(10),
  }),
  async run({ status = 'open', limit }, { api, publicUrl }) {
    const { items, total } = await api.call(ROUTES.listCauses, { query: { status, limit } });
    return {
      summary: [
        `${count(total, 'cause is', 'causes are')} ${status}.`,
        total === 0 && 'A repository can be red without a cause. list_red_repositories lists those that are.',
        total > items.length && `The list is cut to ${items.length}. Raise \`limit\` to see more.`,
      ],
      data: { causes: items.map((cause) => presentCause(cause, publicUrl)) },
    };
  },
});

export const getCause = defineTool({
  name: 'get_cause',
  title: 'Read a cause',
  description: 'Reads one cause: the log lines of its first failure, its note, and its repositories, red ones first.',
  annotations: READS_ONLY,
  input: z.strictObject({ cause: textArgument.describe("The cause's id or link, or a part of its title.") }),
  async run(input, { api, publicUrl }) {
    const id = parseId(input.cause) ?? (await findCauseId(api, unwrap(input.cause).toLowerCase()));
    const cause = await api.call(ROUTES.getCause, { params: [id] });
    return {
      summary: [
        `The cause is ${cause.status}. Its repositories: ${describeProgress(cause) || 'none'}.`,
        cause.repoCount > MAX_REPOS_SHOWN && `The list of repositories is cut to ${MAX_REPOS_SHOWN}.`,
      ],
      data: {
        cause: presentCause(cause, publicUrl),
        note: cut(cause.note, 2_000),
        firstFailure: { repo: cause.firstFailure.repo, log: presentExcerpt(cause) },
        repos: cause.repos.slice(0, MAX_REPOS_SHOWN).map(({ repo, status, team }) => ({ repo, status, team })),
      },
    };
  },
});

function presentCause(cause: Cause, publicUrl: string): object {
  const { id, title, firstFailure, repoCount, redCount, assignee, closedAt } = cause;
  const { at: since, headline } = firstFailure;
  return { id, title, headline, since, closedAt, repoCount, redCount, assignee, url: `${publicUrl}/causes/${id}` };
}

/** Looks among the open causes and the latest of those that are over. An open one goes first. */
async function findCauseId(api: Api, wanted: string): Promise<string> {
  const { items } = await api.call(ROUTES.listCauses, { query: { limit: LIMITS.pageItems } });
  const matches = items.filter(({ id, title }) => id.startsWith(wanted) || title.toLowerCase().includes(wanted));
  const open = matches.filter(({ status }) => status === 'open');
  const best = open.length > 0 ? open : matches;
  if (best[0] && best.length === 1) return best[0].id;
  const choices = (best.length > 0 ? best : items).slice(0, MAX_CHOICES_SHOWN);
  throw new ToolError(
    `${best.length > 0 ? 'Several causes match' : 'No recent cause matches'}. Give the id of one. list_causes lists them.`,
    { causes: choices.map(({ id, title, status }) => ({ id, title, status })) },
  );
}
