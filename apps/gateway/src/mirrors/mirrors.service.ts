import { getMirrorOwner, mirrorNameTakenError, RELEASED_OWNER_HEADER, type NewMirror } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { randomUUID } from 'node:crypto';
import { isReserved } from '../domain/logins';
import { ProxyService } from '../proxy/proxy.service';
import { MirrorOwnersStore } from '../storage/mirror-owners.store';

/** The gateway owns the namespace of accounts, so it reserves the name of a mirror's owner while the mirror exists. */
@Injectable()
export class MirrorsService {
  constructor(
    private readonly proxy: ProxyService,
    private readonly owners: MirrorOwnersStore,
  ) {}

  async create(mirror: NewMirror, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const owner = getMirrorOwner(mirror);
    const mirrorId = randomUUID();
    if (isReserved(owner) || !(await this.owners.reserve(owner, mirrorId)))
      throw mirrorNameTakenError(owner, 'a local account');
    await this.proxy.forward('content', request, reply, {
      identity: { mirrorId },
      // After a 5xx the mirror may exist, so the name stays reserved.
      beforeReply: async ({ status }) => {
        if (status >= 400 && status < 500) await this.owners.release(owner, mirrorId);
      },
    });
  }

  async remove(id: string, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    await this.proxy.forward('content', request, reply, {
      beforeReply: async ({ headers }) => {
        const owner = headers[RELEASED_OWNER_HEADER];
        if (typeof owner === 'string') await this.owners.release(owner, id.toLowerCase());
      },
    });
  }
}
