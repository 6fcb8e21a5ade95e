import { validationError } from '@crowsnest/contracts';
import type { ClassifyContext } from '../domain/classify-run';
import type { IgnoredEvent, ParsedEvent } from '../domain/parsed-event';
import type { GithubRunWithRepo } from '../github/github-run';

export type HeaderLookup = (lowerCaseName: string) => string | undefined;

export interface SignedRequest {
  readonly header: HeaderLookup;
  readonly body: Buffer;
  readonly secrets: readonly string[];
  readonly now: Date;
}

export interface IncomingWebhook extends ClassifyContext {
  readonly header: HeaderLookup;
  /** Parsed on demand, so that a delivery of another kind is ignored whatever it holds. */
  readonly payload: () => unknown;
  /** Asks GitHub for the run's jobs, if there is a token and they are needed. */
  readonly readGithubRun?: (run: GithubRunWithRepo, context: ClassifyContext) => Promise<ParsedEvent[]>;
}

/** One CI system's webhook. */
export interface Producer {
  /** Returns what is wrong with the request's signature, if anything. Absent if the gateway checks a token instead. */
  readonly findSignatureError?: (request: SignedRequest) => string | undefined;
  readonly deliveryIdHeader?: string;
  /** Throws an `ApiError` if the payload cannot be read. */
  readonly read: (incoming: IncomingWebhook) => ParsedEvent | ParsedEvent[] | Promise<ParsedEvent[]>;
}

const PING: IgnoredEvent = { ignored: 'This is a ping, and the webhook works.' };

export function ignoreEventType(eventType: string, wanted: string): IgnoredEvent {
  return eventType === 'ping'
    ? PING
    : { ignored: `Only ${wanted} events are read, and this is ${eventType.slice(0, 100)}.` };
}

export function getRequiredHeader(header: HeaderLookup, name: string): string {
  const value = header(name.toLowerCase());
  if (!value) throw validationError([{ field: name, message: 'is required' }]);
  return value;
}
