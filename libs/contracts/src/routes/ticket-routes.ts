import { badgeQuerySchema, badgeSchema, issuedBadgeSchema, newBadgeSchema } from '../api/badges';
import { fleetPageSchema, fleetQuerySchema } from '../api/fleet';
import {
  failingWorkflowsSchema,
  gateQuerySchema,
  gateSchema,
  ticketCheckQuerySchema,
  ticketCheckSchema,
} from '../api/gate';
import {
  policyBodySchema,
  policyQuerySchema,
  policyRuleQuerySchema,
  policyRuleSchema,
  policySchema,
} from '../api/policy';
import { coverageSchema, statsQuerySchema, statsSchema, teamStatsQuerySchema, teamStatsSchema } from '../api/stats';
import { policyTeamsSchema } from '../api/teams';
import {
  episodeSchema,
  historyEntrySchema,
  patchedTicketsSchema,
  ticketFiltersSchema,
  ticketPageSchema,
  ticketPatchSchema,
  ticketQuerySchema,
  ticketSchema,
  ticketsPatchSchema,
} from '../api/tickets';
import { removeWorkflowQuerySchema, workflowQuerySchema, workflowSchema } from '../api/workflows';
import { pageQuerySchema, pageSchema } from '../common/paging';
import type { Route } from '../common/route';
import { LIMITS } from '../limits';

const tickets = { service: 'tickets', tag: 'Tickets', access: 'member', method: 'GET', status: 200 } as const;
const badges = { ...tickets, tag: 'Badges', path: '/api/v1/badges' } as const;
const policy = { ...tickets, tag: 'Policy', path: '/api/v1/policy', query: policyQuerySchema } as const;
const policyChange = {
  ...policy,
  access: 'admin',
  allowsMaintainers: true,
  body: policyBodySchema,
  bodyExample: { autoResolve: true, team: 'platform' },
  response: policySchema,
  errors: { 422: 'The limit on rules has been reached' },
} as const;

export const TICKET_ROUTES = {
  listTickets: {
    ...tickets,
    path: '/api/v1/tickets',
    summary: 'List tickets, by default latest failure first',
    description: 'With filters, a page can be short or empty while more follow: stop when `nextCursor` is null.',
    query: ticketQuerySchema,
    response: ticketPageSchema,
    referencesTeams: true,
    errors: { 404: 'There is no such cause' },
  },
  checkTickets: {
    ...tickets,
    path: '/api/v1/tickets/check',
    maxWaitSeconds: LIMITS.maxGateWaitSeconds,
    summary: 'Ask whether any matching ticket is open and red',
    description:
      'Unlike a list, it first waits for the reports that were accepted before it, and no concurrent change can make it miss a red ticket. Go on only on 200 with `isGreen` true.',
    query: ticketCheckQuerySchema,
    response: ticketCheckSchema,
    referencesTeams: true,
    errors: { 404: 'There is no such cause' },
  },
  getTicketFilters: {
    ...tickets,
    path: '/api/v1/tickets/filters',
    summary: 'List the values that each filter has in the whole fleet',
    response: ticketFiltersSchema,
  },
  updateTickets: {
    ...tickets,
    method: 'PATCH',
    path: '/api/v1/tickets',
    summary: 'Resolve, reopen, assign or snooze many tickets',
    description: 'Each ticket is changed separately, so one that is rejected does not stop the others.',
    referencesUsers: true,
    body: ticketsPatchSchema,
    response: patchedTicketsSchema,
  },
  streamTickets: {
    ...tickets,
    service: 'gateway',
    path: '/api/v1/tickets/stream',
    summary: 'Follow tickets, as server-sent events',
    description:
      'A `ticket` event holds a ticket that has changed. `sync` comes first, and whenever changes were skipped; reload the tickets when it arrives. `ping` comes every 10 s.',
  },
  getCoverage: {
    ...tickets,
    path: '/api/v1/coverage',
    summary: 'Count the repositories that have reported, and those that are red',
    response: coverageSchema,
  },
  listFleet: {
    ...tickets,
    path: '/api/v1/fleet',
    summary: 'List the repositories that have reported, green ones too, by name',
    description: 'With filters, a page can be short or empty while more follow: stop when `nextCursor` is null.',
    query: fleetQuerySchema,
    response: fleetPageSchema,
    referencesTeams: true,
  },
  getTicket: { ...tickets, path: '/api/v1/tickets/:id', summary: 'Get a ticket', response: ticketSchema },
  updateTicket: {
    ...tickets,
    method: 'PATCH',
    path: '/api/v1/tickets/:id',
    summary: 'Resolve, reopen, assign or snooze a ticket',
    headers: { 'If-Match': 'The `ETag` of the ticket as you last saw it' },
    referencesUsers: true,
    body: ticketPatchSchema,
    bodyExample: { status: 'done' },
    response: ticketSchema,
    errors: {
      409: 'The ticket was merged into another, or cannot be put in that cause',
      412: 'The ticket has changed since that `ETag`',
    },
  },
  listTicketHistory: {
    ...tickets,
    path: '/api/v1/tickets/:id/history',
    summary: "List a ticket's failures and changes, newest first",
    query: pageQuerySchema,
    response: pageSchema(historyEntrySchema),
  },
  listTicketEpisodes: {
    ...tickets,
    path: '/api/v1/tickets/:id/episodes',
    summary: "List a ticket's episodes, each from an opening to its resolve, newest first",
    query: pageQuerySchema,
    response: pageSchema(episodeSchema),
  },
  listWorkflows: {
    ...tickets,
    path: '/api/v1/workflows',
    summary: "List each workflow's latest verdict",
    query: workflowQuerySchema,
    response: pageSchema(workflowSchema),
  },
  listFailingWorkflows: {
    ...tickets,
    path: '/api/v1/workflows/failing',
    maxWaitSeconds: LIMITS.maxGateWaitSeconds,
    summary: 'List the workflows that fail by their latest runs, even if a person has resolved the ticket',
    query: gateQuerySchema,
    response: failingWorkflowsSchema,
  },
  removeWorkflow: {
    ...tickets,
    method: 'DELETE',
    path: '/api/v1/workflows/:key',
    access: 'admin',
    summary: 'Remove a workflow that will never run again',
    description: 'If it does run again, it starts afresh.',
    query: removeWorkflowQuerySchema,
    status: 204,
  },
  getGate: {
    ...tickets,
    service: 'gateway',
    path: '/api/v1/gate',
    summary: 'Ask whether it is safe to deploy',
    description:
      'The gate is closed for a failing workflow, for a name that matches no known repository, for a watch whose results cannot be trusted, and for earlier reports that are still not applied after the wait. Deploy only on 200 with `isOpen` true.',
    query: gateQuerySchema,
    response: gateSchema,
  },
  getStats: {
    ...tickets,
    path: '/api/v1/stats',
    summary: 'Get the statistics of the fleet, a team or a repository',
    query: statsQuerySchema,
    response: statsSchema,
    referencesTeams: true,
  },
  getTeamStats: {
    ...tickets,
    path: '/api/v1/stats/teams',
    summary: 'Get the statistics of every team',
    query: teamStatsQuerySchema,
    response: teamStatsSchema,
  },
  getPolicy: {
    ...policy,
    summary: 'Get the policy that applies, from all the rules that match',
    response: policySchema,
  },
  putPolicy: { ...policyChange, method: 'PUT', summary: 'Replace the rule for a repository, a pattern or all' },
  patchPolicy: { ...policyChange, method: 'PATCH', summary: 'Change some fields of a rule; null removes a field' },
  deletePolicy: {
    ...policy,
    method: 'DELETE',
    access: 'admin',
    allowsMaintainers: true,
    summary: 'Delete a rule',
    status: 204,
  },
  listPolicyRules: {
    ...policy,
    path: '/api/v1/policy/rules',
    summary: 'List the rules, each with the fields that it sets',
    query: policyRuleQuerySchema,
    response: pageSchema(policyRuleSchema),
  },
  listPolicyTeams: {
    ...tickets,
    tag: 'Policy',
    path: '/api/v1/policy/teams',
    summary: 'List the teams that the rules name',
    response: policyTeamsSchema,
  },
  createBadge: {
    ...badges,
    method: 'POST',
    summary: 'Create a badge, with a read-only key in its URL',
    body: newBadgeSchema,
    bodyExample: { repo: 'acme/api' },
    status: 201,
    response: issuedBadgeSchema,
    referencesTeams: true,
  },
  listBadges: { ...badges, summary: 'List badges', query: pageQuerySchema, response: pageSchema(badgeSchema) },
  revokeBadge: {
    ...badges,
    method: 'DELETE',
    path: '/api/v1/badges/:id',
    summary: "Revoke my badge, or as an admin anyone's",
    status: 204,
  },
  showBadge: {
    ...badges,
    path: '/badges/:key',
    access: 'signature',
    summary: 'Get a badge as SVG',
    query: badgeQuerySchema,
  },
} as const satisfies Record<string, Route>;
