import * as z from 'zod';
import { plainEventSchema } from '../api/reports';
import type { ServiceName } from '../common/services';
import { LIMITS } from '../limits';
import { accountEventSchema } from './account-events';
import { auditEventSchema } from './audit-events';
import { contentEventSchema } from './content-events';
import { deadLetterEventSchema } from './dead-letter-events';
import { diagnosisEventSchema } from './diagnosis-events';
import { githubEventSchema } from './github-events';
import { momentumEventSchema } from './momentum-events';
import { policyEventSchema } from './policy-events';
import { runEventSchema } from './run-events';
import { snapshotEventSchema, snapshotRequestEventSchema } from './search-events';
import { ticketEventSchema } from './ticket-events';
import type { Topic } from './topics';
import { watchEventSchema } from './watch-events';

export interface TopicInfo {
  readonly summary: string;
  readonly key: string;
  /** Empty if only external producers write to the topic. */
  readonly writers: readonly ServiceName[];
  readonly readers: readonly ServiceName[];
  /** The schema of each kind of message, by its name. */
  readonly messages: Readonly<Record<string, z.ZodType>>;
}

const cdEventSchema = z
  .looseObject({
    context: z.looseObject({ type: z.string().describe('Only `dev.cdevents.pipelinerun.finished.*` is read') }),
    subject: z.looseObject({ id: z.string() }),
    customData: z.unknown().optional().describe('Holds `repo`, and perhaps `branch`, `defaultBranch` and `commit`'),
  })
  .describe('Bare, or as a CloudEvent in binary, structured or batch mode');

export const TOPIC_CATALOG: Readonly<Record<Topic, TopicInfo>> = {
  'workflow-events': {
    summary: 'Finished runs, from any producer',
    key: 'Any, or none',
    writers: [],
    readers: ['ingest'],
    messages: {
      plainEvent: plainEventSchema,
      plainEvents: z.array(plainEventSchema).max(LIMITS.eventsPerBatch),
      cdEvent: cdEventSchema,
    },
  },
  'workflow-runs': {
    summary:
      'Normalized runs, and updates about repositories and their workflows. They may repeat, and arrive in any order',
    key: "The repository's lower-cased name",
    writers: ['ingest'],
    readers: ['tickets', 'diagnosis'],
    messages: { runEvent: runEventSchema },
  },
  'watch-events': {
    summary: 'Watches that have failed for 15 minutes, and their recovery',
    key: "The watch's id",
    writers: ['ingest'],
    readers: ['notifier'],
    messages: { watchEvent: watchEventSchema },
  },
  'github-events': {
    summary: "GitHub's webhooks about issues, pull requests and repositories. They may repeat, and arrive in any order",
    key: "GitHub's id of the repository",
    writers: ['ingest'],
    readers: ['content'],
    messages: { githubEvent: githubEventSchema },
  },
  'ticket-events': {
    summary: 'Each change of a ticket, with the ticket after it',
    key: "The ticket's id",
    writers: ['tickets'],
    readers: ['content', 'momentum', 'notifier', 'diagnosis', 'search', 'gateway'],
    messages: { ticketEvent: ticketEventSchema },
  },
  'account-events': {
    summary: 'Users, organizations and tokens',
    key: "The account's id",
    writers: ['gateway'],
    readers: ['tickets', 'content', 'momentum', 'notifier', 'diagnosis'],
    messages: { accountEvent: accountEventSchema },
  },
  'content-events': {
    summary: 'Each change of a hosted repository or account',
    key: 'The id of the repository, else of the account',
    writers: ['content'],
    readers: ['tickets', 'momentum', 'notifier', 'search'],
    messages: { contentEvent: contentEventSchema },
  },
  'momentum-events': {
    summary: 'Signals, releases, newcomers and stalls of tracked repositories',
    key: "The repository's id",
    writers: ['momentum'],
    readers: ['notifier'],
    messages: { momentumEvent: momentumEventSchema },
  },
  'diagnosis-events': {
    summary: "Each change of a failure's diagnosis or of a cause, and the CI hosts whose logs are being fetched",
    key: 'The id of the failure or of the cause',
    writers: ['diagnosis'],
    readers: ['tickets', 'notifier', 'diagnosis', 'search'],
    messages: { diagnosisEvent: diagnosisEventSchema },
  },
  'policy-events': {
    summary: 'The rules of the policy that concern logs, test reports and re-runs, after each change and every hour',
    key: '`policy`',
    writers: ['tickets'],
    readers: ['diagnosis'],
    messages: { policyEvent: policyEventSchema },
  },
  'audit-events': {
    summary: 'The entries of the audit log',
    key: "The entry's id",
    writers: ['gateway', 'ingest', 'tickets', 'content', 'notifier', 'diagnosis'],
    readers: ['gateway'],
    messages: { auditEvent: auditEventSchema },
  },
  'snapshot-requests': {
    summary: "Requests for a page of a service's data, to rebuild the search index",
    key: 'The name of the service',
    writers: ['search'],
    readers: ['content', 'tickets', 'diagnosis'],
    messages: { snapshotRequest: snapshotRequestEventSchema },
  },
  snapshots: {
    summary: 'The data that was requested, as it is now. Nothing has changed, so nobody is notified',
    key: 'The name of the service',
    writers: ['content', 'tickets', 'diagnosis'],
    readers: ['search'],
    messages: { snapshot: snapshotEventSchema },
  },
  'dead-letters': {
    summary: 'Records that a consumer can never handle',
    key: "The dead letter's id",
    writers: ['gateway', 'ingest', 'tickets', 'content', 'momentum', 'notifier', 'diagnosis', 'search'],
    readers: ['ingest'],
    messages: { deadLetter: deadLetterEventSchema },
  },
};

/** Returns the services that commit offsets for the topic. Of the tickets' events, the gateway reads only live ones. */
export function getConsumers(topic: Topic): ServiceName[] {
  return TOPIC_CATALOG[topic].readers.filter((reader) => reader !== 'gateway' || topic !== 'ticket-events');
}
