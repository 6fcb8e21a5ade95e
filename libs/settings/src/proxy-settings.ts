import * as z from 'zod';
import { list } from './fields';

const proxy = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6(), z.enum(['loopback', 'uniquelocal'])]);

/** A /0 range is rejected, because it would let any client forge its address. */
export const trustedProxies = list
  .transform((items) => items.map((item) => item.toLowerCase()))
  .refine(
    (items) => items.every((item) => proxy.safeParse(item).success && !item.endsWith('/0')),
    'must be IP addresses, ranges such as 10.0.0.0/8 (but not /0), loopback or uniquelocal, with commas',
  )
  .default([]);
