import * as z from 'zod';
import { CONTENT_LIMITS } from '../limits';
import { clearable, line, required } from './fields';

// In a URL, a name of dots alone would lead to the repository itself.
const labelName = required(line(CONTENT_LIMITS.labelCharacters)).refine(
  (name) => !/^\.{1,2}$/.test(name),
  'is reserved',
);

/** Accepts names, or label objects as the API returns them. */
export const labelNames = z
  .array(z.preprocess((label) => (label as { name?: unknown } | null)?.name ?? label, labelName))
  .max(CONTENT_LIMITS.labelsPerIssue);

/** GitHub also takes the bare list. */
export const labelListSchema = z.preprocess(
  (body) => (Array.isArray(body) ? { labels: body } : body),
  z.object({ labels: labelNames }),
);

const labelFieldsSchema = z.object({
  color: z
    .string()
    .trim()
    .regex(/^#?[\da-f]{6}$/i, 'must be six hexadecimal digits')
    .transform((color) => color.replace('#', ''))
    .optional(),
  description: clearable(line(CONTENT_LIMITS.labelDescriptionCharacters)),
});

export const newLabelSchema = labelFieldsSchema.extend({ name: labelName });
export type NewLabel = z.infer<typeof newLabelSchema>;

export const labelPatchSchema = labelFieldsSchema.extend({
  new_name: labelName.optional(),
  name: labelName.optional().describe('The older spelling of `new_name`'),
});
export type LabelPatch = z.infer<typeof labelPatchSchema>;
