import type { TicketStatus } from '@crowsnest/contracts';
import { padNumber, sharedTable, type DynamoConnection, type ItemKey } from './tables';

export const TASK_QUEUES = ['urgent', 'background'] as const;
export type TaskQueue = (typeof TASK_QUEUES)[number];

export const diagnosisKeys = {
  diagnosis: (id: string): ItemKey => ({ PK: `DIAGNOSIS#${id}`, SK: 'DIAGNOSIS' }),
  /** The ids of one repository's diagnoses by time, or of all. */
  listing: (fingerprint?: string): string => (fingerprint ? `DIAGNOSES#${fingerprint}` : 'DIAGNOSES'),
  /** `jobKey` stands for one job of one workflow of one repository. */
  baseline: (jobKey: string): ItemKey => ({ PK: `JOB#${jobKey}`, SK: 'BASELINE' }),
  suite: (jobKey: string): ItemKey => ({ PK: `JOB#${jobKey}`, SK: 'TESTS' }),
  passedTests: (jobKey: string, digest: string, part: number): ItemKey => ({
    PK: `JOB#${jobKey}`,
    SK: `PASSED#${digest}#${padNumber(part)}`,
  }),
  /** The jobs that have a test which has failed. No repository's name has a space in it. */
  suites: 'SUITES',
  suiteListing: (fingerprint: string, jobKey: string): ItemKey => ({
    PK: diagnosisKeys.suites,
    SK: `${fingerprint} ${jobKey}`,
  }),
  flakyTests: 'FLAKY_TESTS',
  flakyTest: (flakeCount: number, lastFlakeAt: string, id: string): ItemKey => ({
    PK: diagnosisKeys.flakyTests,
    SK: `${padNumber(flakeCount)}#${lastFlakeAt}#${id}`,
  }),
  tasks: (queue: TaskQueue): string => `TASKS#${queue}`,
  task: (queue: TaskQueue, dueAt: string, id: string): ItemKey => ({
    PK: diagnosisKeys.tasks(queue),
    SK: `${dueAt}#${id}`,
  }),
  signature: (signature: string): ItemKey => ({ PK: `SIGNATURE#${signature}`, SK: 'STATE' }),
  member: (signature: string, ticketId: string): ItemKey => ({
    PK: `SIGNATURE#${signature}`,
    SK: `TICKET#${ticketId}`,
  }),
  cause: (id: string): ItemKey => ({ PK: `CAUSE#${id}`, SK: 'CAUSE' }),
  /** The ids of the causes that have one status, by time. */
  causes: (status: TicketStatus): string => `CAUSES#${status}`,
  causeRepos: (id: string): string => `CAUSE_REPOS#${id}`,
  /** It exists while a cause, or the infrastructure, explains the failure. */
  explanation: (failureId: string, by: 'CAUSE' | 'INFRASTRUCTURE'): ItemKey => ({
    PK: `DIAGNOSIS#${failureId}`,
    SK: by,
  }),
  /** The re-runs of a ticket or of a cause. */
  reruns: (id: string): string => `RERUNS#${id}`,
  rerunQueue: (source: string): string => `RERUN_QUEUE#${source}`,
  logRules: { PK: 'LOG_RULES', SK: 'LOG_RULES' },
  policy: { PK: 'POLICY', SK: 'POLICY' },
};

/** Every item is a document. */
export class DiagnosisEntities {
  readonly spec = sharedTable('diagnoses', this.connection);
  readonly table = this.spec.table;

  constructor(private readonly connection: DynamoConnection) {}
}
