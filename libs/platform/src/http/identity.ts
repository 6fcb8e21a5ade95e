import type { Caller, NamedChannel, Organization, RedRuns, User } from '@crowsnest/contracts';
import { createHmac, createSecretKey, timingSafeEqual, type KeyObject } from 'node:crypto';

export const IDENTITY_HEADER = 'x-crowsnest-identity';
/** A request that never leaves the process has its identity under this key, which no request from a socket can have. */
export const IN_PROCESS_IDENTITY = Symbol('identity');

/** How long a signature is valid. This allows for clock differences between machines. */
const LIFETIME_MS = 5 * 60_000;

interface RequestLine {
  readonly method: string;
  readonly url: string;
}

export interface Identity {
  /** This is null on routes that need no token. */
  readonly caller: Caller | null;
  /** The base URL of links in the response. */
  readonly publicUrl?: string;
  /** The trace context of the service's own span. The service adds it, so it is not signed. */
  readonly traceparent?: string;
  /** Users whom the request names, so that the service need not wait for `account-events`. */
  readonly users?: readonly User[];
  /** The organization that this request creates, whose name the gateway has reserved. The first of `users` owns it. */
  readonly organization?: Organization;
  /** The id of the mirror that this request creates, for which the gateway has reserved the owner's name. */
  readonly mirrorId?: string;
  /** Channels that the request names. */
  readonly channels?: readonly NamedChannel[];
  /** The ticket that the request names. */
  readonly ticket?: RedRuns;
}

/** Signs and verifies the identity that the gateway passes on. A signature is valid for one method and URL. */
export class IdentitySigner {
  private readonly key: KeyObject;

  constructor(secret: string) {
    this.key = createSecretKey(secret, 'utf8');
  }

  sign(identity: Identity, request: RequestLine, now = Date.now()): string {
    const claims = Buffer.from(JSON.stringify({ identity, expiresAt: now + LIFETIME_MS })).toString('base64url');
    return `${claims}.${this.signature(claims, request)}`;
  }

  verify(header: unknown, request: RequestLine, now = Date.now()): Identity | undefined {
    const [claims = '', signature = ''] = typeof header === 'string' ? header.split('.') : [];
    const given = Buffer.from(signature);
    const expected = Buffer.from(this.signature(claims, request));
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;

    const { identity, expiresAt } = JSON.parse(Buffer.from(claims, 'base64url').toString()) as {
      identity: Identity;
      expiresAt: number;
    };
    return expiresAt > now ? identity : undefined;
  }

  private signature(claims: string, { method, url }: RequestLine): string {
    return createHmac('sha256', this.key).update(`${method} ${url} ${claims}`).digest('base64url');
  }
}
