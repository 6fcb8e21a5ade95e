import * as z from 'zod';

/**
 * Parses JSON text that was stored by this or an earlier release. Give a field that older data lacks a default in its
 * schema. A schema describes the shape only: limits on input belong in `contracts`, and may have been looser before.
 */
export function parseStored<T>(schema: z.ZodType<T>, json: string): T {
  const result = schema.safeParse(JSON.parse(json));
  if (result.success) return result.data;
  throw new Error(`A stored document does not match its schema: ${z.prettifyError(result.error)}`);
}
