import { newOrganizationSchema, ROUTES } from '@crowsnest/contracts';
import { githubBodyOf, publicUrlOf, ServiceContext, type Identity } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { UsersService } from '../accounts/users.service';

/** Tells content of the accounts that a request is about, which may be a moment old. */
@Injectable()
export class Introductions {
  constructor(
    private readonly context: ServiceContext,
    private readonly users: UsersService,
  ) {}

  async of(request: FastifyRequest): Promise<Identity> {
    const { caller } = request;
    const publicUrl = publicUrlOf(request, this.context.settings.publicUrl);
    if (request.routeOptions.config.route === ROUTES['enterprise-admin/create-org']) {
      const wanted = githubBodyOf(request, 'Organization', newOrganizationSchema);
      return { caller, publicUrl, ...(await this.users.claimOrganization(wanted, caller?.login ?? null)) };
    }
    const { username } = request.params as { username?: string };
    return { caller, publicUrl, user: username === undefined ? undefined : await this.users.find(username) };
  }
}
