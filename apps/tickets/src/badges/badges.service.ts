import { hash, randomBytes } from 'node:crypto';
import {
  CursorCodec,
  ApiError,
  type Badge,
  type Caller,
  type NewBadge,
  type Page,
  type PageQuery,
} from '@crowsnest/contracts';
import { DocumentStore, sortKeySchema } from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

const cursors = new CursorCodec('badges', sortKeySchema);

/** A badge's id is the hash of its key, which is not stored. */
@Injectable()
export class BadgesService {
  private readonly badges: DocumentStore<Badge>;

  constructor(
    private readonly context: ServiceContext,
    { log }: TicketEntities,
  ) {
    this.badges = new DocumentStore(context.dynamo, log, z.any());
  }

  async create({ repo, team }: NewBadge, { login }: Caller): Promise<{ badge: Badge; key: string }> {
    const key = randomBytes(16).toString('hex');
    const badge = {
      id: idOf(key),
      repo,
      team: team ?? null,
      createdAt: this.context.now().toISOString(),
      createdBy: login,
    };
    await this.badges.commit(this.badges.put(ticketKeys.badge(badge.id), badge));
    return { badge, key };
  }

  async list({ limit, cursor }: PageQuery): Promise<Page<Badge>> {
    const found = await this.badges.list(ticketKeys.badges, { after: cursors.decode(cursor) }, limit + 1);
    return cursors.page(
      found.map(({ value }) => value),
      limit,
      ({ id }) => id,
    );
  }

  async revoke(id: string, { login, role }: Caller): Promise<void> {
    const badge = await this.get(id);
    if (badge.createdBy !== login && role !== 'admin')
      throw new ApiError('forbidden', "Only an admin may revoke another's badge.");
    await this.badges.commit(this.badges.delete(ticketKeys.badge(id)));
  }

  async byKey(key: string): Promise<Badge> {
    const stored = await this.badges.get(ticketKeys.badge(idOf(key)));
    if (!stored) throw new ApiError('bad-signature', "The badge's key is wrong, or has been revoked.");
    return stored.value;
  }

  private async get(id: string): Promise<Badge> {
    const stored = /^[\da-f]{32}$/.test(id) ? await this.badges.get(ticketKeys.badge(id)) : undefined;
    if (!stored) throw new ApiError('not-found', 'There is no badge with this id.');
    return stored.value;
  }
}

function idOf(key: string): string {
  return hash('sha256', key).slice(0, 32);
}
