import {
  decodeText,
  isSameName,
  MY_TEAMS,
  NOBODY,
  ROUTES,
  teamSchema,
  type Caller,
  type Route,
} from '@crowsnest/contracts';
import { getBodyBytes, LOGGER } from '@crowsnest/platform';
import { errorMessage, withTimeout } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import * as z from 'zod';
import { describeUnknownTeam, findUnknownTeams } from '../domain/team-warnings';
import { collectTeams } from '../domain/teams';
import { AccountsStore } from '../storage/accounts.store';
import { TeamsStore } from '../storage/teams.store';
import { BackendApi } from './backend-api';
import type { BackendResponse } from './in-process-request';

/** A warning is not worth a long wait for the tickets service. */
const DEADLINE_MS = 3_000;

/** These understand `@mine` and `@none`. To the others, they are names that match nothing. */
const ROUTES_WITH_KEYWORDS = new Set<Route | undefined>([ROUTES.listTickets, ROUTES.checkTickets, ROUTES.listFleet]);

const teamFieldsSchema = z.object({
  team: teamSchema.optional().catch(undefined),
  teams: z
    .union([z.array(teamSchema), teamSchema])
    .optional()
    .catch(undefined),
});
/** A tracker has its teams in its rule. */
const referencesSchema = teamFieldsSchema.extend({ rule: teamFieldsSchema.optional().catch(undefined) });

/** Warns about the unknown teams that a request names. Only the gateway knows all of the teams. */
@Injectable()
export class TeamWarnings {
  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly teams: TeamsStore,
    private readonly accounts: AccountsStore,
    private readonly backends: BackendApi,
  ) {}

  /** Returns the response's body, with `warnings` if there are any. It never fails, since the request has succeeded. */
  async addTo({ status, headers, body }: BackendResponse, request: FastifyRequest): Promise<Buffer | string> {
    if (status >= 300 || !headers['content-type']?.includes('application/json')) return body;
    try {
      const names = getTeamNames(request);
      if (names.length === 0) return body;
      const warnings = await withTimeout(this.findWarnings(names, request.caller), DEADLINE_MS, 'The list of teams');
      if (warnings.length === 0) return body;
      return JSON.stringify({ ...(JSON.parse(body.toString()) as object), warnings });
    } catch (error) {
      this.logger.debug({ cause: errorMessage(error) }, 'Cannot check the names of teams');
      return body;
    }
  }

  private async findWarnings(names: readonly string[], caller: Caller | null): Promise<string[]> {
    const { items } = await this.backends.get(ROUTES.listPolicyTeams, {}, caller);
    // Most requests name a team that has repositories, and need no list of the users.
    if (
      findUnknownTeams(
        names,
        items.map(({ name }) => name),
      ).length === 0
    )
      return [];
    const [created, users] = await Promise.all([this.teams.listNames(), this.accounts.listAll()]);
    const known = [...collectTeams(created, items, users).values()].map(({ name }) => name);
    return findUnknownTeams(names, known).map((name) => describeUnknownTeam(name, known));
  }
}

function getTeamNames(request: FastifyRequest): string[] {
  const input: unknown =
    request.method === 'GET' ? request.query : JSON.parse(decodeText(getBodyBytes(request)) || '{}');
  const { team = [], teams = [], rule } = referencesSchema.parse(input);
  const names = [team, teams, rule?.teams ?? []].flat();
  const keywords = ROUTES_WITH_KEYWORDS.has(request.routeOptions.config.route) ? [MY_TEAMS, NOBODY] : [];
  return names.filter((name) => !keywords.some((keyword) => isSameName(name, keyword)));
}
