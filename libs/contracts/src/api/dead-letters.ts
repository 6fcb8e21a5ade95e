import * as z from 'zod';
import { timestampSchema } from '../common/timestamp';

export const deadLetterSchema = z
  .object({
    id: z.string().regex(/^[\da-f]{32}$/),
    reason: z.string(),
    consumer: z.string().describe('The service that could not handle the record'),
    topic: z.string(),
    partition: z.int(),
    offset: z.string(),
    rejectedAt: timestampSchema,
    key: z.string().nullable(),
    headers: z.record(z.string(), z.string()),
    value: z.string().nullable(),
    valueEncoding: z.enum(['utf8', 'base64']),
    truncated: z.boolean().describe('Whether the original value was truncated'),
  })
  .meta({ id: 'DeadLetter' });
export type DeadLetter = z.infer<typeof deadLetterSchema>;
