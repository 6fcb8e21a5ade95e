import { hash, timingSafeEqual } from 'node:crypto';
import { randomSecret } from '@crowsnest/settings';

/** The prefix lets secret scanners find a leaked token. Then come its id and 256 random bits. */
const TOKEN_FORM = /^cnt_([\da-f]{8})([\da-f]{4})([\da-f]{4})([\da-f]{4})([\da-f]{12})_[\da-f]{64}$/;

export function makeSecret(id: string): string {
  return `cnt_${id.replaceAll('-', '')}_${randomSecret()}`;
}

export function idInSecret(secret: string): string | undefined {
  return TOKEN_FORM.exec(secret)?.slice(1).join('-');
}

/** A fast hash is enough for a secret that is random. */
export function hashOf(secret: string): string {
  return hash('sha256', secret);
}

export function isSameHash(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(a), Buffer.from(b));
}
