import {
  ApiError,
  CONTENT_LIMITS,
  isSameName,
  LIMITS,
  newOrganizationSchema,
  radarPatchSchema,
  ROUTES,
} from '@crowsnest/contracts';
import {
  getBodyBytes,
  IDENTITY_HEADER,
  parseGithubBody,
  publicUrlOf,
  ServiceContext,
  type Identity,
} from '@crowsnest/platform';
import { UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { UsersService } from '../accounts/users.service';
import { BackendClient } from './backend.client';

const login = z.string().optional().catch(undefined);
const namingSchema = z.object({
  assignees: z.array(login).max(CONTENT_LIMITS.assigneesPerIssue).catch([]),
  assignee: login.transform((typed) => typed?.trim().replace(/^@/, '')),
  new_owner: login,
  head: login.transform((head) => head?.match(/^([^:]*):/)?.[1]),
});
const NAMING_FIELDS = Object.keys(namingSchema.shape);

/** Tells a service of the accounts or channels that a request names, which may be a moment old. */
@Injectable()
export class IdentityEnricher {
  constructor(
    private readonly context: ServiceContext,
    private readonly users: UsersService,
    private readonly backends: BackendClient,
  ) {}

  async of(request: FastifyRequest): Promise<Identity> {
    const { caller } = request;
    const publicUrl = publicUrlOf(request, this.context.settings.publicUrl);
    if (request.routeOptions.config.route?.referencesChannels)
      return { caller, channels: await this.channelsNamedIn(request) };
    if (request.routeOptions.config.route === ROUTES['enterprise-admin/create-org']) {
      const wanted = parseGithubBody(request, 'Organization', newOrganizationSchema);
      const { organization, owner } = await this.users.claimOrganization(wanted, caller?.login ?? null);
      return { caller, publicUrl, organization, users: [owner] };
    }
    const { username, assignee } = request.params as Record<string, string | undefined>;
    const named = [username, assignee, ...loginsInBody(request)];
    const users = await Promise.all(named.filter((name) => name !== undefined).map((name) => this.users.find(name)));
    // Without their GitHub profiles, which would only swell the header.
    return { caller, publicUrl, users: users.flatMap((user) => (user ? { ...user, github: undefined } : [])) };
  }

  private async channelsNamedIn(request: FastifyRequest): Promise<Identity['channels']> {
    const { channels: named = [] } = fieldsInBody(request, radarPatchSchema.pick({ channels: true }).loose()) ?? {};
    if (named.length === 0) return [];
    const line = { method: 'GET', url: `${ROUTES.listChannels.path}?limit=${LIMITS.channels}` };
    const headers = { [IDENTITY_HEADER]: this.context.identitySigner.sign({ caller: request.caller }, line) };
    const { status, body } = await this.backends.send('notifier', { method: line.method, path: line.url, headers });
    if (status !== 200) throw new UnavailableError(`The notifier answers ${status}`);
    return ROUTES.listChannels.response
      .parse(JSON.parse(body.toString()))
      .items.filter(({ id, name }) => named.some((typed) => isSameName(typed, id) || isSameName(typed, name)))
      .map(({ id, name }) => ({ id, name }));
  }
}

function loginsInBody(request: FastifyRequest): (string | undefined)[] {
  const bytes = getBodyBytes(request);
  if (!NAMING_FIELDS.some((field) => bytes.includes(`"${field}"`))) return [];
  return Object.values(fieldsInBody(request, namingSchema) ?? {}).flat();
}

function fieldsInBody<T>(request: FastifyRequest, schema: z.ZodType<T>): T | undefined {
  try {
    return parseGithubBody(request, 'Request', schema);
  } catch (error) {
    // Refusing is left to the service, which may owe a 404 first.
    if (error instanceof ApiError) return undefined;
    throw error;
  }
}
