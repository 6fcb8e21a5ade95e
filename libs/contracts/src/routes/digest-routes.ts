import * as z from 'zod';
import { channelDeliverySchema } from '../api/channels';
import {
  digestQuerySchema,
  digestSchema,
  digestToQueueSchema,
  dueDigestSchema,
  radarDigestQuerySchema,
  radarDigestSchema,
} from '../api/digests';
import type { Route } from '../common/route';

const channelDigest = {
  service: 'gateway',
  tag: 'Channels',
  path: '/api/v1/channels/:id/digest',
  access: 'admin',
  allowsMaintainers: true,
} as const;

export const DIGEST_ROUTES = {
  getDigest: {
    service: 'gateway',
    tag: 'Tickets',
    method: 'GET',
    path: '/api/v1/digest',
    access: 'member',
    summary: 'Get the statistics, what is red, the top causes and the flakiest tests together',
    query: digestQuerySchema,
    status: 200,
    response: digestSchema,
  },
  previewChannelDigest: {
    ...channelDigest,
    method: 'GET',
    summary: "Get a channel's digest of the 7 UTC days up to yesterday, without sending it",
    status: 200,
    response: digestSchema,
  },
  sendChannelDigest: {
    ...channelDigest,
    method: 'POST',
    summary: "Send a channel's digest of the 7 UTC days up to yesterday, apart from its schedule",
    status: 202,
    response: channelDeliverySchema,
    errors: { 409: 'The channel is turned off' },
  },
} as const satisfies Record<string, Route>;

const notifier = { service: 'notifier', tag: 'Channels', access: 'admin', status: 200 } as const;

/** The gateway calls these itself. They are not in `ROUTES`, so it does not forward them for anyone else. */
export const INTERNAL_DIGEST_ROUTES = {
  listDue: {
    ...notifier,
    method: 'GET',
    path: '/internal/digests/due',
    summary: 'List the digests that are due and not yet queued',
    response: z.object({ items: z.array(dueDigestSchema) }),
  },
  listRadars: {
    ...notifier,
    service: 'momentum',
    method: 'GET',
    path: '/internal/channels/:id/radars',
    allowsMaintainers: true,
    summary: "Summarize the radars that have joined a channel's digest",
    query: radarDigestQuerySchema,
    response: z.object({ items: z.array(radarDigestSchema) }),
  },
  queue: {
    ...notifier,
    method: 'POST',
    path: '/internal/channels/:id/digests',
    allowsMaintainers: true,
    summary: 'Queue a digest. The delivery is null if it is no longer due, or if the filters have changed',
    body: digestToQueueSchema,
    response: z.object({ delivery: channelDeliverySchema.nullable() }),
  },
} as const satisfies Record<string, Route>;
