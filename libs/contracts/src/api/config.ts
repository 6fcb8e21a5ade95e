/** The file that `crowsnest export` prints and `crowsnest apply` reads. An entry is what its route takes. */
import * as z from 'zod';
import { repoScopeSchema } from '../common/fields';
import { LIMITS } from '../limits';
import { newChannelSchema } from './channels';
import { DIAGNOSIS_LIMITS } from './diagnoses';
import { newLogRuleSchema } from './log-rules';
import { newMirrorSchema } from './mirrors';
import { policyFieldsSchema } from './policy';
import { newTeamSchema } from './teams';
import { newTrackerSchema, TRACKER_LIMITS } from './trackers';
import { newTrustedIssuerSchema } from './trusted-issuers';
import { newWatchSchema } from './watches';

const channelEntrySchema = newChannelSchema.extend({
  name: newChannelSchema.shape.name.unwrap(),
  isEnabled: z
    .boolean({ error: 'must be true or false' })
    .optional()
    .describe('Without it, the channel stays on or off'),
});

const ruleEntrySchema = z.strictObject({
  repo: repoScopeSchema.describe('A name, a pattern, or "*" for all'),
  ...policyFieldsSchema.shape,
});

/** The sections are applied in this order, so that a watch's first results find their teams and channels. */
export const configSchema = z
  .strictObject({
    teams: z.array(newTeamSchema).max(LIMITS.teams),
    policy: z.array(ruleEntrySchema).max(LIMITS.policyRules),
    channels: z.array(channelEntrySchema).max(LIMITS.channels),
    trackers: z.array(newTrackerSchema).max(TRACKER_LIMITS.trackers),
    logRules: z.array(newLogRuleSchema).max(DIAGNOSIS_LIMITS.logRules),
    trustedIssuers: z.array(newTrustedIssuerSchema).max(LIMITS.trustedIssuers),
    watches: z.array(newWatchSchema).max(LIMITS.watches),
    mirrors: z.array(newMirrorSchema).max(LIMITS.mirrors),
  })
  .partial();
export type Config = z.infer<typeof configSchema>;
export type ConfigSection = keyof Config;
export type ConfigEntry<Section extends ConfigSection> = NonNullable<Config[Section]>[number];

export const CONFIG_SECTIONS = configSchema.keyof().options;

export function getConfigJsonSchema(): z.core.JSONSchema.BaseSchema {
  return { ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }), title: 'Crowsnest configuration' };
}
