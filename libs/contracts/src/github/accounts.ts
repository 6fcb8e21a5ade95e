import * as z from 'zod';
import { loginSchema } from '../api/accounts';
import { CONTENT_LIMITS } from '../limits';
import { accountName, clearable, flag, freeText, line, listQuerySchema, oneOf, webAddress } from './fields';

const short = clearable(line(CONTENT_LIMITS.nameCharacters));
const long = clearable(freeText(CONTENT_LIMITS.descriptionCharacters));
const email = clearable(z.string().trim().max(254).pipe(z.email('must be an e-mail address')));

const profileSchema = z.object({
  name: short,
  email,
  blog: clearable(webAddress),
  company: short,
  location: short,
  twitter_username: short,
  payment_plan_id: short,
});

export const userPatchSchema = profileSchema.extend({ bio: long, hireable: flag.nullish() });
export type UserPatch = z.infer<typeof userPatchSchema>;

export const organizationPatchSchema = profileSchema.extend({ description: long, billing_email: email });
export type OrganizationPatch = z.infer<typeof organizationPatchSchema>;

export const newOrganizationSchema = z.object({
  login: loginSchema,
  admin: accountName.describe('The user who becomes its first owner'),
  profile_name: short,
});
export type NewOrganization = z.infer<typeof newOrganizationSchema>;

export const MEMBERSHIP_ROLES = ['admin', 'member'] as const;
export type MembershipRole = (typeof MEMBERSHIP_ROLES)[number];
export const membershipSchema = z.object({ role: oneOf(...MEMBERSHIP_ROLES).default('member') });
export const memberQuerySchema = listQuerySchema.extend({ role: oneOf('all', ...MEMBERSHIP_ROLES).default('all') });
export type MemberQuery = z.infer<typeof memberQuerySchema>;
