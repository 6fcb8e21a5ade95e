import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import type { SignedRequest } from './producer';

const MAX_SIGNATURE_AGE_SECONDS = 300;

/** Constant-time comparison. Hashing first also hides the secret's length. */
function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));
}

/** Tests whether `hex` is the HMAC-SHA256 of the preamble and the raw body, under any of the secrets. */
export function matchesHmac({ secrets, body }: SignedRequest, hex: string, preamble = ''): boolean {
  return secrets.some((secret) =>
    isSameSecret(hex.toLowerCase(), createHmac('sha256', secret).update(preamble).update(body).digest('hex')),
  );
}

function formatMissing(header: string): string {
  return `${header} is missing. Set a secret for the webhook.`;
}

export function formatMismatch(header: string): string {
  return `${header} does not match: check the webhook secret.`;
}

/** Checks a header that lists one or more signatures, each after the prefix. */
export function findHmacError(request: SignedRequest, header: string, prefix = ''): string | undefined {
  const given = request.header(header.toLowerCase());
  if (!given) return formatMissing(header);
  const signatures = given
    .split(',', 5)
    .map((entry) => entry.trim())
    .filter((entry) => entry.startsWith(prefix));
  return signatures.some((entry) => matchesHmac(request, entry.slice(prefix.length)))
    ? undefined
    : formatMismatch(header);
}

/** Checks a header that holds the secret itself. */
export function findTokenError({ header: getHeader, secrets }: SignedRequest, header: string): string | undefined {
  const given = getHeader(header.toLowerCase());
  if (!given) return formatMissing(header);
  return secrets.some((secret) => isSameSecret(given, secret)) ? undefined : formatMismatch(header);
}

export function findTimestampError({ now }: SignedRequest, epochSeconds: string): string | undefined {
  const isFresh = Math.abs(now.getTime() / 1000 - Number(epochSeconds)) <= MAX_SIGNATURE_AGE_SECONDS;
  return isFresh ? undefined : "The signature's time is over 5 minutes off: check both clocks.";
}

/** Checks a Standard Webhooks signature. The library's `verify` is not used, because it reads the system clock. */
export function findStandardSignatureError(request: SignedRequest): string | undefined {
  const [id = '', timestamp = '', header = ''] = ['id', 'timestamp', 'signature'].map((name) =>
    request.header(`webhook-${name}`),
  );
  const signedAt = new Date(1000 * Number(timestamp));
  const expected = request.secrets
    .map((secret) => Buffer.from(secret.replace(/^whsec_/, ''), 'base64'))
    // The same setting may list plain tokens, which need not decode to a key.
    .filter((key) => key.length > 0)
    .map((key) => new Webhook(key, { format: 'raw' }).sign(id, signedAt, request.body));
  const isMatch = header.split(' ', 5).some((given) => expected.some((own) => isSameSecret(given, own)));
  return isMatch ? findTimestampError(request, timestamp) : formatMismatch('Webhook-Signature');
}
