import {
  causeDetailsSchema,
  causePatchSchema,
  causeQuerySchema,
  causeRepoSchema,
  causeSchema,
  causeTicketsPatchSchema,
  patchedCauseTicketsSchema,
} from '../api/causes';
import { rerunReceiptSchema, rerunRequestSchema, rerunSchema } from '../api/reruns';
import { countedPageSchema, pageQuerySchema } from '../common/paging';
import type { Route } from '../common/route';

const causes = { service: 'diagnosis', tag: 'Causes', access: 'member', method: 'GET', status: 200 } as const;
const rerun = {
  ...causes,
  method: 'POST',
  description:
    'The runs are queued, and sent to their host one by one. One that is queued or has been started is left out.',
  body: rerunRequestSchema,
  bodyExample: { confirm: true },
  status: 202,
  response: rerunReceiptSchema,
  errors: { 403: 'The policy allows re-runs for none of the repositories' },
} as const;
const reruns = { ...causes, query: pageQuerySchema, response: countedPageSchema(rerunSchema) } as const;
const CAUSE = '/api/v1/causes/:id';

export const CAUSE_ROUTES = {
  listCauses: {
    ...causes,
    path: '/api/v1/causes',
    summary: 'List causes, open ones first, and then the newest',
    query: causeQuerySchema,
    response: countedPageSchema(causeSchema),
  },
  getCause: { ...causes, path: CAUSE, summary: 'Get a cause', response: causeDetailsSchema },
  updateCause: {
    ...causes,
    method: 'PATCH',
    path: CAUSE,
    summary: 'Rename or assign a cause, or write its note',
    referencesUsers: true,
    body: causePatchSchema,
    bodyExample: { note: 'The registry is being restored.' },
    response: causeDetailsSchema,
  },
  listCauseRepos: {
    ...causes,
    path: `${CAUSE}/repos`,
    summary: "List a cause's repositories, red ones first",
    query: pageQuerySchema,
    response: countedPageSchema(causeRepoSchema),
  },
  updateCauseTickets: {
    ...causes,
    service: 'tickets',
    method: 'PATCH',
    path: `${CAUSE}/tickets`,
    summary: "Resolve, assign or snooze a cause's open tickets",
    description: 'A ticket that is also red for another reason is left alone.',
    referencesUsers: true,
    body: causeTicketsPatchSchema,
    bodyExample: { status: 'done' },
    response: patchedCauseTicketsSchema,
  },
  rerunCause: { ...rerun, path: `${CAUSE}/reruns`, summary: "Re-run the failed jobs of a cause's red repositories" },
  listCauseReruns: { ...reruns, path: `${CAUSE}/reruns`, summary: "List a cause's re-runs, by repository" },
  rerunTicket: {
    ...rerun,
    path: '/api/v1/tickets/:id/reruns',
    summary: "Re-run the failed jobs of a ticket's red workflows",
    referencesTicket: true,
  },
  listTicketReruns: {
    ...reruns,
    path: '/api/v1/tickets/:id/reruns',
    summary: "List a ticket's re-runs, newest first",
    referencesTicket: true,
  },
} as const satisfies Record<string, Route>;
