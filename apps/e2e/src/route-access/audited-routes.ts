import type { Operation } from './requests';

/** A new route that writes must leave an audit entry, unless it is added here. */
const WRITES_OUTSIDE_THE_SET_UP = [
  // Reports, and what people do with them.
  /^\/webhooks\//,
  /^\/api\/v1\/(events|logs|test-reports|dead-letters|workflows)\b/,
  /^\/api\/v1\/(tickets|causes)(?!.*\/reruns)/,
  /^\/api\/v1\/channels\/.*\/(test|resend|digest)$/,
  /^\/api\/v1\/trackers\/.*\/test$/,
  /^\/api\/v1\/mirrors\/.*\/sync$/,
  // They save nothing.
  /\/preview$/,
  // It changes only a copy.
  /^\/api\/v1\/search\/rebuild$/,
  // Content and momentum.
  /^\/api\/v3\//,
  /^\/api\/graphql$/,
  /^\/api\/v1\/(radars|charts|starred|repositories|star-metrics)\b/,
  // Its tools only comment, assign and resolve.
  /^\/mcp$/,
  // With a token there is no session to end.
  /^\/auth\/sign-out$/,
];

const AUDITED_READS = /^\/api\/v1\/backup$|^\/auth\/\w+\/callback$/;

export function mustBeAudited({ method, path }: Operation): boolean {
  return method === 'GET' ? AUDITED_READS.test(path) : !WRITES_OUTSIDE_THE_SET_UP.some((pattern) => pattern.test(path));
}
