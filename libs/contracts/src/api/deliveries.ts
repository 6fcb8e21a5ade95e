import * as z from 'zod';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { repoNameSchema } from '../text/repo-name';
import { verdictSchema } from './runs';

/** These producers sign their requests with a webhook secret. The others send a producer token. */
export const SIGNING_PRODUCERS = ['github', 'gitlab', 'gitea', 'forgejo', 'buildkite', 'circleci'] as const;
export type SigningProducer = (typeof SIGNING_PRODUCERS)[number];
export type ProducerName = SigningProducer | 'jenkins' | 'cdevents';

export function getSecretSettingName<Name extends SigningProducer>(
  producer: Name,
): `CROWSNEST_${Uppercase<Name>}_WEBHOOK_SECRET` {
  return `CROWSNEST_${producer.toUpperCase() as Uppercase<Name>}_WEBHOOK_SECRET`;
}

/** Unknown parameters are allowed, because a producer disables a webhook that fails. */
export const webhookQuerySchema = z.object({
  repo: z
    .string()
    .optional()
    .describe('The repository, if the payload names none. For Jenkins, it overrides the payload'),
  defaultBranch: z
    .string()
    .optional()
    .describe('The default branch, if the payload names none. Without it, `main` and `master` count'),
  runBranch: z
    .string()
    .optional()
    .describe("The run's branch, if the payload names none. For Jenkins, it overrides the payload"),
});
export type WebhookQuery = z.infer<typeof webhookQuerySchema>;

const outcomeSchema = z.enum(['accepted', 'ignored', 'refused']);

export const deliverySchema = z
  .object({
    id: z.string(),
    receivedAt: timestampSchema,
    via: z.string().describe('The entry point, such as `api`, `kafka` or `github-webhook`'),
    deliveryId: z.string().nullable().describe("The producer's id for the delivery, if it sends one"),
    outcome: outcomeSchema.describe('`accepted` if at least one of its events was accepted'),
    reason: z.string(),
    accepted: z.int(),
    repos: z.array(z.string()).describe('The first few repositories that it names'),
    workflowName: z.string().nullable(),
    workflowId: z.string().optional(),
    status: verdictSchema.nullable(),
    runUrl: z.string().nullable(),
    isIgnoredByPolicy: z
      .boolean()
      .optional()
      .describe("For an accepted run, whether today's policy ignores its workflow. Absent while that cannot be read"),
  })
  .meta({ id: 'Delivery' });
export type Delivery = z.infer<typeof deliverySchema>;

export const deliveryQuerySchema = pageQuerySchema.extend({
  repo: repoNameSchema.optional(),
  outcome: outcomeSchema.optional(),
});
export type DeliveryQuery = z.infer<typeof deliveryQuerySchema>;
