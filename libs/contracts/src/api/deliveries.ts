import { z } from 'zod';
import { timestampSchema } from '../events/cloud-event';
import { verdictSchema } from '../events/run-events';
import { repoNameSchema } from '../text/repo-name';
import { pageQuerySchema } from './paging';

/** These sign with a secret of their own. The others send a producer token. */
export const SIGNING_PRODUCERS = ['github', 'gitlab', 'gitea', 'forgejo', 'buildkite', 'circleci'] as const;
export type SigningProducer = (typeof SIGNING_PRODUCERS)[number];
export type ProducerName = SigningProducer | 'jenkins' | 'cdevents';

export function secretSettingOf<Name extends SigningProducer>(
  producer: Name,
): `CROWSNEST_${Uppercase<Name>}_WEBHOOK_SECRET` {
  return `CROWSNEST_${producer.toUpperCase() as Uppercase<Name>}_WEBHOOK_SECRET`;
}

/** Not strict, because a producer disables a hook that fails. */
export const webhookQuerySchema = z.object({
  repo: z
    .string()
    .optional()
    .describe("For a payload that names no repository; from Jenkins, it overrides the payload's"),
  defaultBranch: z.string().optional().describe('For a payload that names none; else `main` and `master` count'),
});
export type WebhookQuery = z.infer<typeof webhookQuerySchema>;

const outcomeSchema = z.enum(['accepted', 'ignored', 'refused']);

export const deliverySchema = z
  .object({
    id: z.string(),
    receivedAt: timestampSchema,
    via: z.string().describe('The door, such as `api`, `kafka` or `github-webhook`'),
    deliveryId: z.string().nullable().describe("The producer's own, where it sends one"),
    outcome: outcomeSchema.describe('`accepted` if any of its events was'),
    reason: z.string(),
    accepted: z.int(),
    repos: z.array(z.string()).describe('The first few that it names'),
    workflowName: z.string().nullable(),
    status: verdictSchema.nullable(),
    runUrl: z.string().nullable(),
  })
  .meta({ id: 'Delivery' });
export type Delivery = z.infer<typeof deliverySchema>;

export const deliveryQuerySchema = pageQuerySchema.extend({
  repo: repoNameSchema.optional(),
  outcome: outcomeSchema.optional(),
});
export type DeliveryQuery = z.infer<typeof deliveryQuerySchema>;
