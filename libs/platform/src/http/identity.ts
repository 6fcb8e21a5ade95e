import { createHmac, createSecretKey, timingSafeEqual, type KeyObject } from 'node:crypto';
import type { Caller } from '@crowsnest/contracts';

export const IDENTITY_HEADER = 'x-crowsnest-identity';

/** Allows for clocks that differ between machines. */
const LIFE_MS = 5 * 60_000;

interface RequestLine {
  readonly method: string;
  readonly url: string;
}

export interface Identity {
  /** Null on routes that take no token. */
  readonly caller: Caller | null;
}

/** The gateway's word on who is calling. It holds for one method and URL, and not for long. */
export class IdentitySeal {
  private readonly key: KeyObject;

  constructor(secret: string) {
    this.key = createSecretKey(secret, 'utf8');
  }

  sign({ caller }: Identity, request: RequestLine, now = Date.now()): string {
    const claims = Buffer.from(JSON.stringify({ caller, expiresAt: now + LIFE_MS })).toString('base64url');
    return `${claims}.${this.signature(claims, request)}`;
  }

  verify(header: unknown, request: RequestLine, now = Date.now()): Identity | undefined {
    const [claims = '', signature = ''] = typeof header === 'string' ? header.split('.') : [];
    const [given, expected] = [Buffer.from(signature), Buffer.from(this.signature(claims, request))];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;

    const { caller, expiresAt } = JSON.parse(Buffer.from(claims, 'base64url').toString()) as Identity & {
      expiresAt: number;
    };
    return expiresAt > now ? { caller } : undefined;
  }

  private signature(claims: string, { method, url }: RequestLine): string {
    return createHmac('sha256', this.key).update(`${method} ${url} ${claims}`).digest('base64url');
  }
}
