import { z } from 'zod';
import { GITHUB_ROUTES } from '../github/routes';
import { LIMITS } from '../limits';
import {
  issuedTokenSchema,
  meSchema,
  newTokenSchema,
  newUserSchema,
  tokenQuerySchema,
  tokenSchema,
  userSchema,
} from './accounts';
import { deadLetterSchema } from './dead-letters';
import { livenessSchema, readinessSchema } from './health';
import { MOMENTUM_ROUTES } from './momentum-routes';
import { pageOf, pageQuerySchema } from './paging';
import { plainEventSchema, receiptSchema } from './reports';
import type { Route } from './route';
import {
  historyEntrySchema,
  ticketPatchSchema,
  ticketQuerySchema,
  ticketSchema,
  workflowQuerySchema,
  workflowSchema,
} from './tickets';

const reporting = { service: 'ingest', tag: 'Reporting runs', method: 'POST', status: 202 } as const;
const tickets = { service: 'tickets', tag: 'Tickets', access: 'member', method: 'GET', status: 200 } as const;
const accounts = { service: 'gateway', tag: 'Accounts', method: 'GET', status: 200 } as const;
const deadLetters = { service: 'ingest', tag: 'Dead letters', access: 'admin', method: 'GET', status: 200 } as const;
const health = { service: 'gateway', tag: 'Health', access: 'public', method: 'GET', status: 200 } as const;

/** Every public route, by its OpenAPI operation id. */
export const ROUTES = {
  reportEvents: {
    ...reporting,
    path: '/api/v1/events',
    access: 'producer',
    summary: 'Report finished runs',
    description: 'Takes one event, an array or NDJSON, under any content type. One bad entry refuses the whole batch.',
    headers: { 'Idempotency-Key': 'Makes it safe to repeat a request whose events have no `runId` or `id`' },
    body: z.union([plainEventSchema, z.array(plainEventSchema).max(LIMITS.eventsPerBatch)]),
    bodyExample: { repo: 'acme/api', status: 'failure', workflowName: 'CI', runId: '9120', message: '3 tests failed' },
    response: receiptSchema,
  },
  receiveGithubWebhook: {
    ...reporting,
    path: '/webhooks/github',
    access: 'signature',
    summary: "Receive GitHub's `workflow_run` webhook",
    headers: {
      'X-Hub-Signature-256': '`sha256=` and the HMAC of the body under the webhook secret',
      'X-GitHub-Event': 'Events other than `workflow_run` are ignored',
    },
    body: z.looseObject({}),
    response: receiptSchema,
  },

  listTickets: {
    ...tickets,
    path: '/api/v1/tickets',
    summary: 'List tickets, latest failure first',
    description: 'With `owner`, a page can be short or empty while more follow: stop when `nextCursor` is null.',
    query: ticketQuerySchema,
    response: pageOf(ticketSchema),
  },
  getTicket: { ...tickets, path: '/api/v1/tickets/:id', summary: 'Get a ticket', response: ticketSchema },
  updateTicket: {
    ...tickets,
    method: 'PATCH',
    path: '/api/v1/tickets/:id',
    summary: 'Resolve or reopen a ticket',
    headers: { 'If-Match': 'The `ETag` of the ticket as you last saw it' },
    body: ticketPatchSchema,
    response: ticketSchema,
    refusals: { 409: 'The ticket was merged into another', 412: 'The ticket has changed since that `ETag`' },
  },
  listTicketHistory: {
    ...tickets,
    path: '/api/v1/tickets/:id/history',
    summary: "List a ticket's failures and changes, newest first",
    query: pageQuerySchema,
    response: pageOf(historyEntrySchema),
  },
  listWorkflows: {
    ...tickets,
    path: '/api/v1/workflows',
    summary: "List each workflow's latest verdict",
    query: workflowQuerySchema,
    response: pageOf(workflowSchema),
  },

  getMe: { ...accounts, path: '/api/v1/me', access: 'producer', summary: 'Show who I am', response: meSchema },
  createUser: {
    ...accounts,
    method: 'POST',
    path: '/api/v1/users',
    access: 'admin',
    summary: 'Create a user',
    body: newUserSchema,
    status: 201,
    response: userSchema,
    refusals: { 409: 'The login is taken or reserved' },
  },
  listUsers: {
    ...accounts,
    path: '/api/v1/users',
    access: 'admin',
    summary: 'List users',
    query: pageQuerySchema,
    response: pageOf(userSchema),
  },
  deleteMe: {
    ...accounts,
    method: 'DELETE',
    path: '/api/v1/me',
    access: 'member',
    summary: 'Delete my account; it can be recovered for 30 days',
    status: 204,
    refusals: { 409: 'The user `admin` cannot be deleted' },
  },
  deleteUser: {
    ...accounts,
    method: 'DELETE',
    path: '/api/v1/users/:login',
    access: 'admin',
    summary: 'Delete an account; it can be recovered for 30 days',
    status: 204,
    refusals: { 409: 'The user `admin` cannot be deleted' },
  },
  recoverUser: {
    ...accounts,
    method: 'POST',
    path: '/api/v1/users/:login/recover',
    access: 'admin',
    summary: 'Recover a deleted account',
    response: userSchema,
  },
  startGithubSignIn: {
    ...accounts,
    path: '/auth/github',
    access: 'public',
    summary: 'Send the browser to GitHub to sign in',
    status: 302,
  },
  finishGithubSignIn: {
    ...accounts,
    path: '/auth/github/callback',
    access: 'public',
    summary: 'Where GitHub sends the browser back; sets the session cookie',
    status: 302,
  },
  signOut: {
    ...accounts,
    method: 'POST',
    path: '/auth/sign-out',
    access: 'member',
    summary: 'End the session of my cookie',
    status: 204,
  },
  createToken: {
    ...accounts,
    method: 'POST',
    path: '/api/v1/tokens',
    access: 'member',
    summary: 'Create a token',
    body: newTokenSchema,
    status: 201,
    response: issuedTokenSchema,
    refusals: { 404: 'There is no such user' },
  },
  listTokens: {
    ...accounts,
    path: '/api/v1/tokens',
    access: 'member',
    summary: "List my tokens, or as an admin everyone's",
    query: tokenQuerySchema,
    response: pageOf(tokenSchema),
  },
  revokeToken: {
    ...accounts,
    method: 'DELETE',
    path: '/api/v1/tokens/:id',
    access: 'member',
    summary: 'Revoke a token, on every replica within 5 s',
    status: 204,
  },

  listDeadLetters: {
    ...deadLetters,
    path: '/api/v1/dead-letters',
    summary: 'List records that could not be handled, newest first',
    query: pageQuerySchema,
    response: pageOf(deadLetterSchema),
  },
  getDeadLetter: {
    ...deadLetters,
    path: '/api/v1/dead-letters/:id',
    summary: 'Get a dead letter',
    response: deadLetterSchema,
  },
  replayDeadLetter: {
    ...deadLetters,
    method: 'POST',
    path: '/api/v1/dead-letters/:id/replay',
    summary: 'Hand a dead letter back to the consumer that failed',
    status: 202,
    refusals: { 409: 'The original was cut, or came from a topic that cannot be replayed' },
  },
  dropDeadLetter: {
    ...deadLetters,
    method: 'DELETE',
    path: '/api/v1/dead-letters/:id',
    summary: 'Drop a dead letter',
    status: 204,
  },

  getLiveness: { ...health, path: '/healthz', summary: 'Whether the process is alive', response: livenessSchema },
  getReadiness: {
    ...health,
    path: '/readyz',
    summary: 'Whether every service can work',
    description: 'Answers 503, with the same body, while something is down.',
    response: readinessSchema,
  },

  ...MOMENTUM_ROUTES,
  ...GITHUB_ROUTES,
} as const satisfies Record<string, Route>;
