import * as z from 'zod';
import { deadLetterSchema } from '../api/dead-letters';
import { deliveryQuerySchema, deliverySchema, webhookQuerySchema } from '../api/deliveries';
import { plainEventSchema, receiptSchema } from '../api/reports';
import { newWatchSchema, watchPatchSchema, watchSchema } from '../api/watches';
import { pageQuerySchema, pageSchema } from '../common/paging';
import type { Route } from '../common/route';
import { LIMITS } from '../limits';

const reporting = {
  service: 'ingest',
  tag: 'Reporting runs',
  method: 'POST',
  status: 202,
  response: receiptSchema,
} as const;
const signed = { ...reporting, access: 'signature', query: webhookQuerySchema, body: z.looseObject({}) } as const;
const withToken = { ...signed, access: 'producer', takesBasicAuth: true } as const;
const deadLetters = { service: 'ingest', tag: 'Dead letters', access: 'admin', method: 'GET', status: 200 } as const;
const watches = { ...deadLetters, tag: 'Watches', path: '/api/v1/watches' } as const;

const HEX_HMAC = 'The HMAC-SHA256 of the body under the webhook secret, in hex';

export const INGEST_ROUTES = {
  reportEvents: {
    ...reporting,
    path: '/api/v1/events',
    access: 'producer',
    allowsJobTokens: true,
    summary: 'Report finished runs',
    description:
      'Takes one event, an array or NDJSON, under any content type. If one entry is invalid, the whole batch is rejected.',
    headers: { 'Idempotency-Key': 'Makes it safe to repeat a request whose events have no `runId` or `id`' },
    body: z.union([plainEventSchema, z.array(plainEventSchema).max(LIMITS.eventsPerBatch)]),
    bodyExample: { repo: 'acme/api', status: 'failure', workflowName: 'CI', runId: '9120', message: '3 tests failed' },
  },
  receiveGithubWebhook: {
    ...signed,
    path: '/webhooks/github',
    summary:
      "Receive GitHub's `workflow_run`, `repository` and `delete` webhooks, and those about the App's installations",
    headers: { 'X-Hub-Signature-256': `${HEX_HMAC}, after \`sha256=\``, 'X-GitHub-Event': 'Other events are ignored' },
  },
  receiveGitlabWebhook: {
    ...signed,
    path: '/webhooks/gitlab',
    summary: "Receive GitLab's pipeline webhook",
    headers: { 'X-Gitlab-Token': 'The webhook secret', 'Webhook-Signature': 'Or a Standard Webhooks signature' },
  },
  receiveGiteaWebhook: {
    ...signed,
    path: '/webhooks/gitea',
    summary: "Receive Gitea's `workflow_run` webhook",
    headers: { 'X-Gitea-Signature': HEX_HMAC, 'X-Gitea-Event': 'Other events are ignored' },
  },
  receiveForgejoWebhook: {
    ...signed,
    path: '/webhooks/forgejo',
    summary: "Receive Forgejo's `action_run_*` webhooks",
    headers: { 'X-Forgejo-Signature': HEX_HMAC, 'X-Forgejo-Event': 'Other events are ignored' },
  },
  receiveBuildkiteWebhook: {
    ...signed,
    path: '/webhooks/buildkite',
    summary: "Receive Buildkite's `build.finished` webhook",
    headers: {
      'X-Buildkite-Token': 'The webhook secret',
      'X-Buildkite-Signature': 'Or a signature, at most 5 minutes old',
    },
  },
  receiveCircleciWebhook: {
    ...signed,
    path: '/webhooks/circleci',
    summary: "Receive CircleCI's `workflow-completed` webhook",
    headers: { 'Circleci-Signature': `${HEX_HMAC}, after \`v1=\`` },
  },
  receiveJenkinsWebhook: {
    ...withToken,
    path: '/webhooks/jenkins',
    summary: "Receive the JSON of Jenkins's Notification plugin",
    description: 'The token may also be the password of Basic authentication.',
  },
  receiveCdevents: {
    ...withToken,
    path: '/webhooks/cdevents',
    summary: 'Receive CDEvents, as CloudEvents in binary, structured or batch mode',
    body: z.union([z.looseObject({}), z.array(z.looseObject({})).max(LIMITS.eventsPerBatch)]),
  },
  listDeliveries: {
    ...deadLetters,
    tag: reporting.tag,
    path: '/api/v1/deliveries',
    isExtendedByGateway: true,
    summary: `List the outcomes of the last ${LIMITS.recentDeliveries} deliveries, newest first`,
    query: deliveryQuerySchema,
    response: pageSchema(deliverySchema),
  },
  revealWebhookSecret: {
    ...deadLetters,
    tag: reporting.tag,
    method: 'POST',
    path: '/api/v1/webhooks/:producer/secret',
    summary: "Show the secret to give a producer's webhook",
    response: z.object({ secret: z.string() }),
  },
  listWatches: {
    ...watches,
    access: 'member',
    summary: 'List watches',
    query: pageQuerySchema,
    response: pageSchema(watchSchema),
  },
  createWatch: {
    ...watches,
    method: 'POST',
    summary: 'Poll GitHub for the runs of a user, an organization or a repository',
    body: newWatchSchema,
    bodyExample: { target: 'acme/*' },
    status: 201,
    response: watchSchema,
    errors: { 409: 'It is watched already', 422: 'The limit on watches has been reached' },
  },
  getWatch: {
    ...watches,
    path: '/api/v1/watches/:id',
    access: 'member',
    summary: 'Get a watch',
    response: watchSchema,
  },
  updateWatch: {
    ...watches,
    method: 'PATCH',
    path: '/api/v1/watches/:id',
    summary: "Change where a watch looks for its repositories' teams",
    body: watchPatchSchema,
    bodyExample: { teamFrom: ['property:team', 'codeowners'] },
    response: watchSchema,
  },
  deleteWatch: {
    ...watches,
    method: 'DELETE',
    path: '/api/v1/watches/:id',
    summary: 'Stop a watch; its tickets stay',
    status: 204,
  },
  listDeadLetters: {
    ...deadLetters,
    path: '/api/v1/dead-letters',
    summary: 'List records that could not be handled, newest first',
    query: pageQuerySchema,
    response: pageSchema(deadLetterSchema),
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
    summary: 'Send a dead letter again to the consumer that failed on it',
    status: 202,
    errors: { 409: 'The original was truncated, or came from a topic that cannot be replayed' },
  },
  dropDeadLetter: {
    ...deadLetters,
    method: 'DELETE',
    path: '/api/v1/dead-letters/:id',
    summary: 'Drop a dead letter',
    status: 204,
  },
} as const satisfies Record<string, Route>;
