import * as z from 'zod';

export const PROBLEM_CONTENT_TYPE = 'application/problem+json';

export const fieldErrorSchema = z.object({
  entry: z.int().optional().describe('The position in a batch, counted from 1'),
  line: z.int().optional().describe('The line of a file'),
  field: z.string().optional(),
  message: z.string(),
});
export type FieldError = z.infer<typeof fieldErrorSchema>;

/** RFC 9457. */
export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    code: z.string().describe('A stable name for the cause'),
    errors: z.array(fieldErrorSchema).optional(),
    requestId: z.string(),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof problemSchema>;

export function describeFieldError({ entry, field, message }: FieldError): string {
  if (entry === undefined) return field ? `${field} ${message}` : message;
  return field ? `Entry ${entry}: ${field} ${message}` : `Entry ${entry} ${message}`;
}
