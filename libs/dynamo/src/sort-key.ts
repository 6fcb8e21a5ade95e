import * as z from 'zod';

/** Any text that DynamoDB accepts as a sort key. */
export const sortKeySchema = z
  .string()
  .refine((key) => key !== '' && key.isWellFormed() && Buffer.byteLength(key) <= 1_024);
