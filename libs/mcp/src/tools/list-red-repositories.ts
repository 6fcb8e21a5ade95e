import {
  getRedFailure,
  getWorkflowLabel,
  isFlaky,
  LIMITS,
  parsedString,
  ROUTES,
  teamSchema,
  type Ticket,
} from '@crowsnest/contracts';
import * as z from 'zod';
import { count, cut, ToolError } from '../answer';
import type { Api } from '../api';
import { checkCoverage } from '../coverage';
import { parseScope } from '../references';
import { defineTool, limitArgument, optional, READS_ONLY, textArgument } from '../tool';

const MAX_NAMES_SHOWN = 10;

interface FailingRepos {
  /** The repositories with a workflow whose latest run failed, whether or not their ticket is open. */
  readonly names: readonly string[];
  readonly isComplete: boolean;
}

export const listRedRepositories = defineTool({
  name: 'list_red_repositories',
  title: 'What is red?',
  description:
    'Lists the repositories whose CI is failing now, the most urgent first, each with the headline of its failure. Start here. The answer says if it may be incomplete, as when a watch is failing: pass that on to the user. explain_ticket has the log lines.',
  annotations: READS_ONLY,
  input: z.strictObject({
    repo: optional(
      textArgument.pipe(parsedString(parseScope, 'must be owner/repo, an owner, or a pattern such as acme/web-*')),
    ).describe(
      'A repository (`acme/api` or its URL), an owner (`acme`) or a pattern (`acme/web-*`). The default is all.',
    ),
    team: optional(teamSchema).describe("A team's name, or `@mine` for the caller's teams."),
    limit: limitArgument(20),
  }),
  async run({ repo: scope = '*', team, limit }, { api, publicUrl }) {
    // The watches are read first, so that the tickets include everything that their last poll found.
    const coverage = await checkCoverage(api, scope);
    const query = { repo: scope, team, sort: 'priority', limit: LIMITS.pageItems, wait: 0 };
    const [{ items, hasMore }, failing] = await Promise.all([
      api.call(ROUTES.checkTickets, { query }),
      team ? listFailingOfTeam(api, scope, team) : listFailing(api, scope),
    ]);
    const resolved = hasMore ? [] : failing.names.filter((name) => !items.some(({ repo }) => repo === name));
    const warnings = [
      ...coverage.doubts,
      ...(resolved.length > 0
        ? [
            `${count(resolved.length, 'repository has', 'repositories have')} a workflow that still fails, although a person has resolved the ticket. \`resolvedButFailing\` has up to ${MAX_NAMES_SHOWN} names.`,
          ]
        : []),
      ...(failing.isComplete || hasMore ? [] : ['There are too many repositories to check them all. Narrow `repo`.']),
    ];
    return {
      summary: [
        describeCount(items.length, hasMore, warnings.length > 0),
        items.length > limit &&
          `The list is cut to ${limit}${hasMore ? ', which may not be the most urgent' : ''}. Narrow it with \`repo\` or \`team\`, or raise \`limit\`.`,
        ...warnings.map((warning) => `Warning: ${warning}`),
      ],
      data: {
        red: items.slice(0, limit).map((ticket) => presentRedTicket(ticket, publicUrl)),
        resolvedButFailing: resolved.slice(0, MAX_NAMES_SHOWN),
        problems: coverage.problems,
      },
    };
  },
});

function describeCount(redCount: number, hasMore: boolean, isInDoubt: boolean): string {
  if (hasMore) return `More than ${redCount} repositories are red.`;
  if (redCount > 0) return `${count(redCount, 'repository is', 'repositories are')} red.`;
  return isInDoubt ? 'No red ticket was found, but it is not safe to say that all is well.' : 'Nothing is red.';
}

async function listFailing(api: Api, repo: string): Promise<FailingRepos> {
  const { failing, failingCount } = await api.call(ROUTES.listFailingWorkflows, { query: { repo, wait: 0 } });
  return { names: [...new Set(failing.map((workflow) => workflow.repo))], isComplete: failingCount === failing.length };
}

/** A misspelled team has no red tickets either, and must not pass for a green one. */
async function listFailingOfTeam(api: Api, repo: string, team: string): Promise<FailingRepos> {
  const query = { repo, team, limit: LIMITS.fleetPageItems };
  const { items, nextCursor, warnings } = await api.call(ROUTES.listFleet, { query });
  if (items.length === 0 && nextCursor === null)
    throw new ToolError('This team has no matching repository. Check its name, or leave `team` out.', { warnings });
  const names = items.filter(({ status }) => status === 'resolved').map((item) => item.repo);
  return { names, isComplete: nextCursor === null };
}

function presentRedTicket(ticket: Ticket, publicUrl: string): object {
  const { repo, id, priority, redSince, redWorkflows, team, assignee, snoozedUntil, message } = ticket;
  const { diagnosis } = getRedFailure(ticket);
  return {
    repo,
    why: cut(diagnosis?.headline ?? message, 240),
    category: diagnosis?.category,
    workflows: cut(redWorkflows.map(getWorkflowLabel).join(', '), 120),
    isOverdue: redWorkflows.some(({ isSilent }) => isSilent) || undefined,
    isFlaky: isFlaky(ticket) || undefined,
    causeId: diagnosis?.causeId,
    redSince,
    priority,
    team,
    assignee,
    snoozedUntil,
    url: `${publicUrl}/tickets/${id}`,
  };
}
