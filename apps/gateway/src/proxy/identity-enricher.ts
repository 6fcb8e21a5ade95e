import {
  ApiError,
  CONTENT_LIMITS,
  isRed,
  isSameName,
  LIMITS,
  newOrganizationSchema,
  radarPatchSchema,
  ROUTES,
  truncate,
} from '@crowsnest/contracts';
import { getBodyBytes, parseGithubBody, PublicUrl, type Identity } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import * as z from 'zod';
import { UsersService } from '../accounts/users.service';
import { BackendApi } from './backend-api';

const MAX_NAME_CHARACTERS = 60;
const MAX_LINK_CHARACTERS = 250;

const login = z.string().optional().catch(undefined);
const userReferencesSchema = z.object({
  assignees: z.array(login).max(CONTENT_LIMITS.assigneesPerIssue).catch([]),
  assignee: login.transform((input) => input?.trim().replace(/^@/, '')),
  new_owner: login,
  head: login.transform((head) => head?.match(/^([^:]*):/)?.[1]),
});
const USER_REFERENCE_FIELDS = Object.keys(userReferencesSchema.shape);

/**
 * Adds the users, the channels or the ticket that a request names to its identity, because the service may not know them.
 */
@Injectable()
export class IdentityEnricher {
  constructor(
    private readonly publicUrl: PublicUrl,
    private readonly users: UsersService,
    private readonly backends: BackendApi,
  ) {}

  async getIdentity(request: FastifyRequest): Promise<Identity> {
    const { caller } = request;
    const publicUrl = this.publicUrl.forRequest(request);
    if (request.routeOptions.config.route?.referencesChannels)
      return { caller, channels: await this.findChannels(request) };
    if (request.routeOptions.config.route?.referencesTicket) return { caller, ticket: await this.findRedRuns(request) };
    if (request.routeOptions.config.route === ROUTES['enterprise-admin/create-org']) {
      const wanted = parseGithubBody(request, 'Organization', newOrganizationSchema);
      const { organization, owner } = await this.users.claimOrganization(wanted, caller?.login ?? null);
      return { caller, publicUrl, organization, users: [owner] };
    }
    const { username, assignee } = request.params as Record<string, string | undefined>;
    const named = [username, assignee, ...findLoginsInBody(request)];
    const users = await Promise.all(named.filter((name) => name !== undefined).map((name) => this.users.find(name)));
    // The GitHub profiles are left out to keep the header small.
    return { caller, publicUrl, users: users.flatMap((user) => (user ? { ...user, github: undefined } : [])) };
  }

  /** The runs are left out where they are not needed. They are few and have short links, to keep the header small. */
  private async findRedRuns({ params, method, caller }: FastifyRequest): Promise<Identity['ticket']> {
    const { id } = params as { id: string };
    const ticket = z.guid().safeParse(id).success
      ? await this.backends.findById(ROUTES.getTicket, id, caller)
      : undefined;
    if (!ticket) return undefined;
    const { repo } = ticket;
    const workflows =
      method === 'POST' && isRed(ticket) ? await this.backends.listAll(ROUTES.listWorkflows, caller, { repo }) : [];
    const runs = workflows.flatMap(
      ({ isRed: isWorkflowRed, status, source, runId, runAttempt, finishedAt, workflowName, runUrl }) =>
        isWorkflowRed && status === 'failure' && runId !== null
          ? {
              source,
              runId,
              runAttempt,
              finishedAt,
              workflowName: workflowName ? truncate(workflowName, MAX_NAME_CHARACTERS) : undefined,
              runUrl: runUrl && runUrl.length <= MAX_LINK_CHARACTERS ? runUrl : undefined,
            }
          : [],
    );
    return { ticketId: ticket.id, repo, team: ticket.team, runs: runs.slice(0, LIMITS.redWorkflowsShown) };
  }

  private async findChannels(request: FastifyRequest): Promise<Identity['channels']> {
    const { channels = [], digestChannels = [] } =
      tryParseBody(request, radarPatchSchema.pick({ channels: true, digestChannels: true }).loose()) ?? {};
    const named = [...channels, ...digestChannels];
    if (named.length === 0 || !request.caller) return [];
    // Only admins see whether a channel is turned on and has a digest, which the warnings about it depend on.
    return (await this.backends.listAll(ROUTES.listChannels, { ...request.caller, role: 'admin' }))
      .filter(({ id, name }) => named.some((input) => isSameName(input, id) || isSameName(input, name)))
      .map(({ id, name, kind, events, isEnabled, digest }) => ({
        id,
        name,
        kind,
        events,
        isEnabled,
        hasDigest: Boolean(digest),
      }));
  }
}

function findLoginsInBody(request: FastifyRequest): (string | undefined)[] {
  const bytes = getBodyBytes(request);
  if (!USER_REFERENCE_FIELDS.some((field) => bytes.includes(`"${field}"`))) return [];
  return Object.values(tryParseBody(request, userReferencesSchema) ?? {}).flat();
}

function tryParseBody<T>(request: FastifyRequest, schema: z.ZodType<T>): T | undefined {
  try {
    return parseGithubBody(request, 'Request', schema);
  } catch (error) {
    // The service reports an invalid body itself, because it may have to answer 404 first.
    if (error instanceof ApiError) return undefined;
    throw error;
  }
}
