import * as z from 'zod';
import type { ServiceName } from '../common/services';
import { timestampSchema } from '../common/timestamp';

/** A CloudEvents 1.0 document in JSON. Each kind of event narrows `type` and adds `data`. */
export const cloudEventSchema = z.object({
  specversion: z.literal('1.0'),
  id: z.string().min(1),
  source: z.string().min(1),
  type: z.string().min(1),
  time: timestampSchema,
  subject: z.string().min(1),
});
export type CloudEvent = z.infer<typeof cloudEventSchema>;

/** An event from an outbox. A subject's events are numbered from 1, with no gaps. */
export const numberedEventSchema = cloudEventSchema.extend({ subjectsequence: z.int().min(1) });
export type NumberedEvent = z.infer<typeof numberedEventSchema>;

/** The event types as an enum rather than a pattern, so that the AsyncAPI document lists them. */
export function eventTypeSchema<Stem extends string, Change extends string>(
  stem: Stem,
  changes: readonly Change[],
): z.ZodType<`crowsnest.${Stem}${Change}.v1`> {
  return z.enum(changes.map((change) => `crowsnest.${stem}${change}.v1` as const));
}

interface EventAttributes<Type extends string, Data> {
  readonly type: Type;
  readonly time: string;
  readonly subject: string;
  readonly data: Data;
}

export function cloudEvent<Type extends string, Data>(
  service: ServiceName,
  id: string,
  attributes: EventAttributes<Type, Data>,
): CloudEvent & EventAttributes<Type, Data> {
  return { specversion: '1.0', id, source: `/crowsnest/${service}`, ...attributes };
}

export function numberedEvent<Type extends string, Data>(
  service: ServiceName,
  number: number,
  attributes: EventAttributes<Type, Data>,
): NumberedEvent & EventAttributes<Type, Data> {
  return { subjectsequence: number, ...cloudEvent(service, `${attributes.subject}:${number}`, attributes) };
}
