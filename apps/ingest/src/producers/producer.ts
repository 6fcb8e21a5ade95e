import type { PlainEvent, Run, WebhookQuery } from '@crowsnest/contracts';
import type { GithubRunWithRepo } from './github-run';
import type { RawJob } from '../domain/classify-run';

export type HeaderLookup = (lowerCaseName: string) => string | undefined;

export interface SignedRequest {
  readonly header: HeaderLookup;
  readonly body: Buffer;
  readonly secrets: readonly string[];
  readonly now: Date;
}

/** What decides whether a run counts, besides its payload. */
export interface ClassifyContext {
  readonly hints: WebhookQuery;
  readonly branchPatterns: readonly string[];
}

export interface IncomingWebhook extends ClassifyContext {
  readonly header: HeaderLookup;
  /** Parsed on demand, so that a delivery of another kind is ignored whatever it holds. */
  readonly payload: () => unknown;
  /** Asks GitHub, where there is a token. */
  readonly getFailedJobs?: (run: GithubRunWithRepo) => Promise<RawJob[]>;
}

export type ParsedRun = PlainEvent & Pick<Run, 'failedJobs' | 'isAttemptUnknown' | 'startedAfter' | 'queueId'>;

export interface IgnoredEvent {
  readonly ignored: string;
  readonly repo?: string;
}

/** A repository that was archived or deleted. */
export interface RetiredRepo {
  readonly retired: Pick<Run, 'repo' | 'repoId'>;
}

/** A repository that was renamed, transferred or unarchived. */
export interface ConfirmedRepo {
  readonly confirmed: Pick<Run, 'repo' | 'repoId'>;
}

export type ParsedEvent = ParsedRun | IgnoredEvent | RetiredRepo | ConfirmedRepo;

/** One CI system's webhook. */
export interface Producer {
  /** Says what is wrong with the request's signature, if anything. Absent where the gateway checks a token. */
  readonly findSignatureError?: (request: SignedRequest) => string | undefined;
  readonly deliveryIdHeader?: string;
  /** Throws a `Refusal` for what cannot be read. */
  readonly read: (incoming: IncomingWebhook) => ParsedEvent | ParsedEvent[] | Promise<ParsedEvent>;
}

const PING: IgnoredEvent = { ignored: 'This is a ping, and the webhook works.' };

export function ignoreEventType(kind: string, wanted: string): IgnoredEvent {
  return kind === 'ping' ? PING : { ignored: `Only ${wanted} events are read, and this is ${kind.slice(0, 100)}.` };
}
