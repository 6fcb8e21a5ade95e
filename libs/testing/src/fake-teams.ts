import * as z from 'zod';
import type { Received, Reply } from './received';

const MAX_BYTES = 28_000;
const PERIOD_MS = 300_000;
/** The trigger's limit under the lowest performance profile. */
const REQUESTS_PER_PERIOD = 4_500;
/** The limit of the Flow bot, for one connection. */
const POSTS_PER_PERIOD = 25;

/** The parts of the Adaptive Card schema 1.2 that Crowsnest uses. Any other element or property is refused. */
const textRunSchema = z.strictObject({
  type: z.literal('TextRun'),
  text: z.string().min(1),
  color: z.enum(['Default', 'Dark', 'Light', 'Accent', 'Good', 'Warning', 'Attention']).optional(),
  fontType: z.enum(['Default', 'Monospace']).optional(),
  size: z.enum(['Default', 'Small', 'Medium', 'Large', 'ExtraLarge']).optional(),
  weight: z.enum(['Default', 'Lighter', 'Bolder']).optional(),
});
const cardSchema = z.strictObject({
  $schema: z.url().optional(),
  type: z.literal('AdaptiveCard'),
  version: z.enum(['1.2', '1.3', '1.4', '1.5']),
  msteams: z.object({ width: z.literal('Full') }).optional(),
  body: z.array(
    z.strictObject({
      type: z.literal('RichTextBlock'),
      inlines: z.array(textRunSchema),
      spacing: z.enum(['Default', 'None', 'Small', 'Medium', 'Large', 'ExtraLarge', 'Padding']).optional(),
    }),
  ),
  actions: z.array(z.strictObject({ type: z.literal('Action.OpenUrl'), title: z.string(), url: z.url() })).optional(),
});
const messageSchema = z.object({
  type: z.literal('message'),
  attachments: z
    .array(
      z.object({
        contentType: z.literal('application/vnd.microsoft.card.adaptive'),
        contentUrl: z.null(),
        content: cardSchema,
      }),
    )
    .min(1),
});

/**
 * A workflow with the trigger "When a Teams webhook request is received" that anyone may call, for `FakeReceiver`. The
 * trigger answers before the card is posted, so the sender gets 202 even if posting fails.
 */
export class FakeTeamsWorkflow {
  private readonly receivedAt: number[] = [];
  private readonly postedAt: number[] = [];

  receive({ headers, body, json }: Received): Reply {
    if (headers.authorization) return { status: 401 };
    if (!admit(this.receivedAt, REQUESTS_PER_PERIOD)) return { status: 429 };
    return { status: 202, laterError: this.post(body, json) };
  }

  /** Returns why the card was not posted, if it was not. */
  private post(body: string, json: unknown): string | undefined {
    const { error } = messageSchema.safeParse(json);
    if (error) return z.prettifyError(error);
    if (Buffer.byteLength(body) > MAX_BYTES) return 'The card is too large';
    return admit(this.postedAt, POSTS_PER_PERIOD) ? undefined : 'The Flow bot is throttled';
  }
}

/** Records a call, unless the last period has reached the limit. */
function admit(times: number[], limit: number): boolean {
  const now = performance.now();
  if (times.filter((at) => at > now - PERIOD_MS).length >= limit) return false;
  times.push(now);
  return true;
}
