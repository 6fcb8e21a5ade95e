import * as z from 'zod';
import { lineSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { categorySchema, DIAGNOSIS_LIMITS } from './diagnoses';

const logRuleFields = {
  pattern: lineSchema(DIAGNOSIS_LIMITS.rulePatternCharacters).describe(
    'A regular expression in RE2 syntax, which is tried on each line of a failed step. `(?i)` makes it ignore case',
  ),
  title: lineSchema(100).describe('Starts the headline'),
  category: categorySchema,
};

export const newLogRuleSchema = z.strictObject({ ...logRuleFields, category: categorySchema.default('unknown') });
export type NewLogRule = z.infer<typeof newLogRuleSchema>;

export const logRulePatchSchema = z.strictObject(logRuleFields).partial();
export type LogRulePatch = z.infer<typeof logRulePatchSchema>;

export const logRuleSchema = z
  .object({
    id: z.string(),
    pattern: z.string(),
    title: z.string(),
    category: categorySchema,
    updatedAt: timestampSchema,
    updatedBy: z.string(),
  })
  .meta({ id: 'LogRule' });
export type LogRule = z.infer<typeof logRuleSchema>;
