import { createHmac, timingSafeEqual } from 'node:crypto';

/** Whether `hex` is the HMAC-SHA256 of these very bytes under any of the secrets. */
export function isSignedBy(secrets: readonly string[], body: Uint8Array, hex: string): boolean {
  if (!/^[\da-f]{64}$/i.test(hex)) return false;
  const given = Buffer.from(hex, 'hex');
  return secrets.some((secret) => timingSafeEqual(given, createHmac('sha256', secret).update(body).digest()));
}
