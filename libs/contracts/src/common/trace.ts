/** W3C Trace Context. */
import * as z from 'zod';

const TRACEPARENT = /^00-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;

export const traceparentSchema = z
  .string()
  .max(100)
  .optional()
  .describe('The W3C trace context of the request that caused this');

export function newTraceparent(): string {
  const hex = (): string => crypto.randomUUID().replaceAll('-', '');
  return `00-${hex()}-${hex().slice(16)}-01`;
}

/** Returns undefined for a malformed value. */
export function parseTraceparent(value: unknown): string | undefined {
  return typeof value === 'string' && TRACEPARENT.test(value) ? value : undefined;
}

export function getTraceId(traceparent: string | undefined): string | undefined {
  return traceparent?.split('-')[1];
}
