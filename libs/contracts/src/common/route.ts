import type * as z from 'zod';
import { LIMITS } from '../limits';
import { hasRole, ROLES, type Role } from './roles';
import type { ServiceName } from './services';

/**
 * The minimum role that may call a route; see `getAllowedRoles`. A `signature` route has no caller: its service checks a signature or a key.
 */
export type Access = 'public' | 'signature' | Role;

/** One public route. Routing, access checks and the OpenAPI document all follow from it. */
export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Parameters are written `:name`. */
  readonly path: string;
  /** A second path at which the route is served. */
  readonly aliasPath?: string;
  readonly service: ServiceName;
  readonly access: Access;
  /** For an admin's route that teams' maintainers may call too. Its service checks what they may do there. */
  readonly allowsMaintainers?: boolean;
  /** Accepts a CI job's own OIDC token. Its service must hold the caller to `Caller.job`. */
  readonly allowsJobTokens?: boolean;
  /** Set for a POST that stores nothing, and so is served even when the disk is full. */
  readonly isReadOnly?: boolean;
  /** Whether it is left out of the rate limit. */
  readonly skipsRateLimit?: boolean;
  /** Accepts the token as the password of Basic authentication, for senders that can only put it in the URL. */
  readonly takesBasicAuth?: boolean;
  /** If true, the gateway looks up the users that the body names and passes them to the service. */
  readonly referencesUsers?: boolean;
  /** If true, the gateway passes the list of channels to the service. */
  readonly referencesChannels?: boolean;
  /** If true, the gateway looks up the ticket in the path and passes its red runs to the service. */
  readonly referencesTicket?: boolean;
  /** If true, the gateway adds `warnings` to the answer if the request's `team`, `teams` or `rule.teams` has an unknown name. */
  readonly referencesTeams?: boolean;
  /** If true, the gateway has its own controller for the route, which adds to the service's answer. */
  readonly isExtendedByGateway?: boolean;
  /** How long the service may wait on purpose before it answers. The gateway adds this to its own time limit. */
  readonly maxWaitSeconds?: number;
  readonly tag: string;
  readonly summary: string;
  readonly description?: string;
  readonly query?: z.ZodObject;
  /** Request headers that matter, each with its meaning. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: z.ZodType;
  readonly bodyExample?: object;
  /** If true, the body is a file, and both the request and the response are streamed. */
  readonly isUpload?: boolean;
  /** The file's media type, if it is not CSV, and its limit, if that is not the usual one. */
  readonly uploadType?: string;
  readonly uploadBytes?: number;
  readonly status: number;
  readonly response?: z.ZodType;
  /** The error statuses that are particular to this route, each with its meaning. */
  readonly errors?: Readonly<Record<number, string>>;
}

export function getRoutePaths({ path, aliasPath }: Route): string[] {
  return aliasPath ? [path, aliasPath] : [path];
}

/** A viewer may read whatever a member may. A route without a caller has no roles. */
export function getAllowedRoles({ access, method }: Route): Role[] {
  if (access === 'public' || access === 'signature') return [];
  return ROLES.filter((role) => hasRole(role, access) || (role === 'viewer' && method === 'GET' && access !== 'admin'));
}

export function getBodyLimit(route: Route): number {
  if (route.isUpload) return route.uploadBytes ?? LIMITS.uploadBytes;
  return route.path.startsWith('/webhooks/') ? LIMITS.webhookBodyBytes : LIMITS.bodyBytes;
}
