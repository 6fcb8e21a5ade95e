import type { Cleanup } from '@crowsnest/platform';
import { attempt } from 'es-toolkit/util';
import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { serveOnLoopback } from './loopback';

const MAX_BYTES = 512 * 1024;
/** For each routing key, in the last 60 seconds. */
const EVENTS_PER_MINUTE = 120;

const routingKey = z.string().length(32);
const dedupKey = z.string().min(1).max(255);
/** PagerDuty's own examples write the offset without a colon. */
const timestamp = z
  .string()
  .transform((time) => time.replace(/([+-]\d\d)(\d\d)$/, '$1:$2'))
  .pipe(z.iso.datetime({ offset: true }));
const eventSchema = z.discriminatedUnion('event_action', [
  z.object({
    event_action: z.literal('trigger'),
    routing_key: routingKey,
    dedup_key: dedupKey.optional(),
    client: z.string().optional(),
    client_url: z.url().optional(),
    links: z.array(z.object({ href: z.url(), text: z.string().optional() })).optional(),
    images: z
      .array(z.object({ src: z.url({ protocol: /^https$/ }), href: z.url().optional(), alt: z.string().optional() }))
      .optional(),
    payload: z.object({
      summary: z.string().min(1).max(1_024),
      source: z.string().min(1),
      severity: z.enum(['critical', 'error', 'warning', 'info']),
      timestamp: timestamp.optional(),
      component: z.string().optional(),
      group: z.string().optional(),
      class: z.string().optional(),
      custom_details: z.record(z.string(), z.unknown()).optional(),
    }),
  }),
  z.object({ event_action: z.enum(['acknowledge', 'resolve']), routing_key: routingKey, dedup_key: dedupKey }),
]);
type PagerDutyEvent = z.infer<typeof eventSchema>;

/** PagerDuty's Events API v2 on loopback, with the fields, limits and statuses of its developer documentation. */
export class FakePagerDuty {
  readonly routingKey = randomUUID().replaceAll('-', '');
  /** The events that it accepted. */
  readonly events: PagerDutyEvent[] = [];
  /** The status of each refusal. */
  readonly refusals: number[] = [];
  /** The open alerts of `routingKey`, by their keys. */
  readonly openAlerts = new Map<string, PagerDutyEvent>();
  /** While this is set, every request gets this status. */
  outage?: number;
  url = '';
  private readonly accepted: { routingKey: string; at: number }[] = [];

  private constructor(private readonly now: () => Date) {}

  static async start(cleanup: Cleanup, now = (): Date => new Date()): Promise<FakePagerDuty> {
    const fake = new FakePagerDuty(now);
    const origin = await serveOnLoopback(cleanup, (request, response) => {
      void text(request).then((body) => {
        const isEnqueue = request.method === 'POST' && request.url === '/v2/enqueue';
        const [status, reply] = isEnqueue ? fake.enqueue(body) : [404, {}];
        if (status !== 202) fake.refusals.push(status);
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
      });
    });
    fake.url = `${origin}/v2/enqueue`;
    return fake;
  }

  private enqueue(body: string): [status: number, reply: object] {
    if (this.outage) return [this.outage, {}];
    if (Buffer.byteLength(body) > MAX_BYTES) return refuse(['The event is too large']);
    const { data: event, error } = eventSchema.safeParse(attempt((): unknown => JSON.parse(body))[1]);
    if (!event) return refuse(error.issues.map(({ path, message }) => `'${path.join('.')}': ${message}`));
    const now = this.now().getTime();
    const recent = this.accepted.filter(({ routingKey, at }) => routingKey === event.routing_key && at > now - 60_000);
    if (recent.length >= EVENTS_PER_MINUTE) return [429, {}];

    this.accepted.push({ routingKey: event.routing_key, at: now });
    this.events.push(event);
    const key = event.dedup_key ?? randomUUID();
    // An event reaches only the alerts of its own routing key, and a resolve without an open alert is dropped.
    if (event.routing_key === this.routingKey) {
      if (event.event_action === 'resolve') this.openAlerts.delete(key);
      if (event.event_action === 'trigger' && !this.openAlerts.has(key)) this.openAlerts.set(key, event);
    }
    return [202, { status: 'success', message: 'Event processed', dedup_key: key }];
  }
}

function refuse(errors: readonly string[]): [status: number, reply: object] {
  return [400, { status: 'invalid event', message: 'Event object is invalid', errors }];
}
