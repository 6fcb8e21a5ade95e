import * as z from 'zod';
import { id, text } from '../domain/payload-fields';
import { githubRepoSchema } from './github-run';

export const listedRepoSchema = githubRepoSchema.extend({
  id,
  fork: z.boolean().nullish(),
  archived: z.boolean().nullish(),
  created_at: text,
  updated_at: text,
  pushed_at: text,
  topics: z.array(z.string()).nullish(),
  custom_properties: z.record(z.string(), z.unknown()).nullish(),
});
export type ListedRepo = z.infer<typeof listedRepoSchema>;
