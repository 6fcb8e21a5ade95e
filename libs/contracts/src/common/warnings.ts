import * as z from 'zod';

export const warningsSchema = z
  .array(z.string())
  .optional()
  .describe("What looks like a mistake in a request that has succeeded, such as an unknown team's name");
