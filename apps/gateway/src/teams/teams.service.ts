import {
  ApiError,
  CursorCodec,
  LIMITS,
  ROUTES,
  validationError,
  type Caller,
  type NewTeam,
  type Page,
  type PageQuery,
  type Team,
  type TeamMember,
  type TeamMembership,
  type TeamPatch,
} from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { sortBy } from 'es-toolkit';
import * as z from 'zod';
import { UsersService } from '../accounts/users.service';
import { getAccountState } from '../domain/account-state';
import { collectTeams, findMembership, withMembership } from '../domain/teams';
import { BackendApi } from '../proxy/backend-api';
import { AccountsStore } from '../storage/accounts.store';
import { TeamsStore } from '../storage/teams.store';

const cursors = new CursorCodec('teams', z.string());

/** Each member's change is committed, and audited, on its own. */
@Injectable()
export class TeamsService {
  constructor(
    private readonly clock: Clock,
    private readonly store: TeamsStore,
    private readonly accounts: AccountsStore,
    private readonly users: UsersService,
    private readonly backends: BackendApi,
  ) {}

  async list({ limit, cursor }: PageQuery, caller: Caller): Promise<Page<Team>> {
    const after = cursors.decode(cursor) ?? '';
    const found = sortBy(
      [...(await this.loadAll(caller))].filter(([key]) => key > after),
      [([key]) => key],
    );
    return cursors.page(
      found.map(([, team]) => team),
      limit,
      ({ name }) => name.toLowerCase(),
    );
  }

  async get(name: string, caller: Caller): Promise<Team> {
    const team = (await this.loadAll(caller)).get(name.trim().toLowerCase());
    if (!team) throw new ApiError('not-found', 'There is no team with this name.');
    return team;
  }

  /** A team that so far only the policy names can be created too. */
  async create({ name, ...people }: NewTeam, caller: Caller): Promise<Team> {
    const teams = await this.loadAll(caller);
    const roles = await this.findRoles(people);
    const known = teams.get(name.toLowerCase());
    if (!known && teams.size >= LIMITS.teams)
      throw new ApiError('limit-reached', `There can be at most ${LIMITS.teams} teams.`);
    if (known?.members.length || !(await this.store.add(name, caller)))
      throw validationError([{ field: 'name', message: 'is taken' }], 'name-taken');
    for (const [login, role] of roles) await this.setRole(login, name, role, caller);
    return this.get(name, caller);
  }

  async update(name: string, patch: TeamPatch, caller: Caller): Promise<Team> {
    const team = await this.get(name, caller);
    const roles = await this.findRoles({
      members: patch.members ?? team.members,
      maintainers: patch.maintainers ?? team.maintainers,
    });
    for (const login of new Set([...roles.keys(), ...team.members]))
      await this.setRole(login, team.name, roles.get(login), caller);
    return this.getAfterChange(team, caller);
  }

  async putMember(name: string, login: string, { role }: TeamMember, caller: Caller): Promise<Team> {
    const team = await this.get(name, caller);
    const user = await this.users.find(login);
    if (!user) throw new ApiError('not-found', 'There is no such user.');
    await this.setRole(user.login, team.name, role, caller);
    return this.getAfterChange(team, caller);
  }

  async removeMember(name: string, login: string, caller: Caller): Promise<void> {
    await this.setRole(login, (await this.get(name, caller)).name, undefined, caller);
  }

  async delete(name: string, caller: Caller): Promise<void> {
    const team = await this.get(name, caller);
    if (team.ruleCount > 0)
      throw new ApiError('team-in-use', `The policy gives repositories to ${team.name}. Change those rules first.`);
    if (team.derivedCount)
      throw new ApiError(
        'team-in-use',
        `A watch gives repositories to ${team.name}. Change their team at its source first.`,
      );
    // Deleted users leave it too, or recovering one would bring the team back.
    for (const user of await this.accounts.listAll())
      if (findMembership(user, team.name) && getAccountState(user, this.clock.now()) !== 'gone')
        await this.setRole(user.login, team.name, undefined, caller);
    await this.store.remove(team.name, caller);
  }

  private async loadAll(caller: Caller): Promise<Map<string, Team>> {
    const [created, inPolicy, users] = await Promise.all([
      this.store.listNames(),
      this.backends.get(ROUTES.listPolicyTeams, {}, caller),
      this.accounts.listAll(),
    ]);
    return collectTeams(created, inPolicy.items, users);
  }

  /** A team that existed only through its members ends with the last of them. */
  private async getAfterChange(before: Team, caller: Caller): Promise<Team> {
    return (await this.loadAll(caller)).get(before.name.toLowerCase()) ?? { ...before, members: [], maintainers: [] };
  }

  /** Checks every login before anything is changed. */
  private async findRoles({ members = [], maintainers = [] }: TeamPatch): Promise<Map<string, TeamMembership['role']>> {
    const roles = new Map<string, TeamMembership['role']>();
    for (const [role, logins] of [
      ['member', members],
      ['maintainer', maintainers],
    ] as const) {
      for (const login of logins) {
        const user = await this.users.find(login);
        if (!user) throw validationError([{ field: `${role}s`, message: `${login} is not a user` }]);
        roles.set(user.login, role);
      }
    }
    return roles;
  }

  private async setRole(
    login: string,
    team: string,
    role: TeamMembership['role'] | undefined,
    caller: Caller,
  ): Promise<void> {
    await this.users.change(login, caller, (user) => withMembership(user, team, role));
  }
}
