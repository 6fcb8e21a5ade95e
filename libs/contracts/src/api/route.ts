import type { z } from 'zod';
import { LIMITS } from '../limits';
import type { Role } from './accounts';

export const SERVICE_NAMES = ['gateway', 'ingest', 'tickets', 'content', 'momentum', 'notifier'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

/** The least role that may call a route. A `signature` route has no caller: its service checks a signature or a key. */
export type Access = 'public' | 'signature' | Role;

/** One public route. Routing, access checks and the OpenAPI document all follow from it. */
export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Parameters are written `:name`. */
  readonly path: string;
  /** It is served here too. */
  readonly aliasPath?: string;
  readonly service: ServiceName;
  readonly access: Access;
  /** Whether it is left out of the rate limit. */
  readonly skipsRateLimit?: boolean;
  /** For senders that can put a token only in the URL's password. */
  readonly takesBasicAuth?: boolean;
  /** The gateway tells the service of the users whom the body names. */
  readonly referencesUsers?: boolean;
  /** Likewise of the channels. */
  readonly referencesChannels?: boolean;
  readonly tag: string;
  readonly summary: string;
  readonly description?: string;
  readonly query?: z.ZodObject;
  /** Request headers that matter, each with its meaning. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: z.ZodType;
  readonly bodyExample?: object;
  /** Its body is a file, which is passed on as it arrives, like its answer. */
  readonly isUpload?: boolean;
  readonly status: number;
  readonly response?: z.ZodType;
  /** Refusals besides those that every route has, each with its meaning. */
  readonly errors?: Readonly<Record<number, string>>;
}

export function pathsOf({ path, aliasPath }: Route): string[] {
  return aliasPath ? [path, aliasPath] : [path];
}

export function bodyLimitOf(route: Route): number {
  if (route.isUpload) return LIMITS.uploadBytes;
  return route.path.startsWith('/webhooks/') ? LIMITS.webhookBodyBytes : LIMITS.bodyBytes;
}
