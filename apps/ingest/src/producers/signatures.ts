import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import type { SignedRequest } from './producer';

const MAX_SIGNATURE_AGE_SECONDS = 300;

/** In a time that tells nothing of either. */
export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));
}

/** Whether `hex` is the HMAC-SHA256 of the preamble and the very bytes of the body, under any of the secrets. */
export function matchesHmac({ secrets, body }: SignedRequest, hex: string, preamble = ''): boolean {
  return secrets.some((secret) =>
    isSameSecret(hex.toLowerCase(), createHmac('sha256', secret).update(preamble).update(body).digest('hex')),
  );
}

function missing(header: string): string {
  return `${header} is missing: give the webhook its secret.`;
}

export function formatMismatch(header: string): string {
  return `${header} does not match: check the webhook secret.`;
}

/** For a header that lists one or more signatures, each after the prefix. */
export function findHmacError(request: SignedRequest, header: string, prefix = ''): string | undefined {
  const given = request.header(header.toLowerCase());
  if (!given) return missing(header);
  const signatures = given
    .split(',', 5)
    .map((entry) => entry.trim())
    .filter((entry) => entry.startsWith(prefix));
  return signatures.some((entry) => matchesHmac(request, entry.slice(prefix.length)))
    ? undefined
    : formatMismatch(header);
}

/** For a header that holds the secret itself. */
export function findTokenError({ header: valueOf, secrets }: SignedRequest, header: string): string | undefined {
  const given = valueOf(header.toLowerCase());
  if (!given) return missing(header);
  return secrets.some((secret) => isSameSecret(given, secret)) ? undefined : formatMismatch(header);
}

export function findTimestampError({ now }: SignedRequest, epochSeconds: string): string | undefined {
  const isFresh = Math.abs(now.getTime() / 1000 - Number(epochSeconds)) <= MAX_SIGNATURE_AGE_SECONDS;
  return isFresh ? undefined : "The signature's time is over 5 minutes off: check both clocks.";
}
