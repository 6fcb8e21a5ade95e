import { hash, timingSafeEqual } from 'node:crypto';
import { randomSecret } from '@crowsnest/settings';

/** A secret is a prefix, which lets secret scanners find a leaked token, then its id and 256 random bits. */
const SECRET_PATTERN = /^cnt_([\da-f]{8})([\da-f]{4})([\da-f]{4})([\da-f]{4})([\da-f]{12})_[\da-f]{64}$/;

export function generateSecret(id: string): string {
  return `cnt_${id.replaceAll('-', '')}_${randomSecret()}`;
}

export function parseSecretId(secret: string): string | undefined {
  return SECRET_PATTERN.exec(secret)?.slice(1).join('-');
}

/** A fast hash is enough for a secret that is random. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret);
}

export function isSameHash(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(a), Buffer.from(b));
}
