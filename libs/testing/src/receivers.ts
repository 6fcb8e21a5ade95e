import type { Cleanup } from '@crowsnest/platform';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { FakeTeamsWorkflow } from './fake-teams';
import { serveOnLoopback } from './loopback';
import type { Received, Reply } from './received';

export type { Received, Reply };

const upTo = (max: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(max)
    .refine((words) => words.isWellFormed());
const slackText = (max: number): z.ZodType => z.object({ type: z.enum(['plain_text', 'mrkdwn']), text: upTo(max) });

/** The limits that Slack and Discord document. */
const BODIES = {
  webhook: z.unknown(),
  slack: z.object({
    text: upTo(40_000),
    blocks: z
      .array(
        z.union([
          z.object({ type: z.literal('header'), text: slackText(150) }),
          z.object({ type: z.literal('section'), text: slackText(3_000) }),
          z.object({
            type: z.literal('rich_text'),
            elements: z.array(
              z.object({
                type: z.literal('rich_text_preformatted'),
                elements: z.array(z.object({ type: z.literal('text'), text: z.string().min(1) })),
              }),
            ),
          }),
        ]),
      )
      .max(50),
  }),
  discord: z.object({
    content: upTo(2_000),
    embeds: z
      .array(z.object({ title: upTo(256).optional(), description: upTo(4_096) }))
      .max(10)
      .refine(
        (embeds) =>
          embeds.reduce((sum, { title = '', description }) => sum + title.length + description.length, 0) <= 6_000,
      ),
  }),
};

const RATE_LIMITED = {
  slack: { status: 429, headers: { 'retry-after': '1' }, body: 'rate_limited' },
  discord: { status: 429, body: '{"message": "You are being rate limited.", "retry_after": 0.75, "global": false}' },
};

/** A webhook receiver on loopback. As Slack or Discord, it rejects what they would and accepts one message a second. */
export class FakeReceiver {
  /** The messages that it accepted. */
  readonly messages: Received[] = [];
  readonly refused: (Received & Reply)[] = [];
  /** Overrides the response. The promise may stay pending, to simulate a hang. */
  reply?: (request: Received) => Reply | undefined | Promise<Reply>;
  url = '';
  private busyUntil = 0;
  private readonly teams = new FakeTeamsWorkflow();

  private constructor(readonly kind: keyof typeof BODIES | 'teams') {}

  static async start(cleanup: Cleanup, kind: FakeReceiver['kind'] = 'webhook'): Promise<FakeReceiver> {
    const receiver = new FakeReceiver(kind);
    const origin = await serveOnLoopback(cleanup, (request, response) => {
      void text(request).then(async (body) => {
        const received = { url: request.url ?? '', headers: request.headers, body, json: JSON.parse(body) as unknown };
        const reply = (await receiver.reply?.(received)) ?? receiver.getDefaultReply(received);
        if (reply.status < 300 && !reply.laterError) receiver.messages.push(received);
        else receiver.refused.push({ ...reply, ...received, headers: received.headers as never });
        response.writeHead(reply.status, reply.headers).end(reply.body);
      });
    });
    receiver.url = `${origin}/hooks/secret-path`;
    return receiver;
  }

  /** Rate limits the next requests, as if another client had just posted. */
  occupy(milliseconds: number): void {
    this.busyUntil = performance.now() + milliseconds;
  }

  private getDefaultReply(received: Received): Reply {
    if (this.kind === 'teams') return this.teams.receive(received);
    if (this.kind === 'webhook') return { status: 200 };
    if (performance.now() < this.busyUntil) return RATE_LIMITED[this.kind];
    this.occupy(1_000);
    return { status: BODIES[this.kind].safeParse(received.json).success ? 200 : 400 };
  }
}
