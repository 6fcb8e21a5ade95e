import {
  ApiError,
  CursorCodec,
  type Badge,
  type Caller,
  type NewBadge,
  type Page,
  type PageQuery,
} from '@crowsnest/contracts';
import { DocumentStore, Dynamo, sortKeySchema } from '@crowsnest/dynamo';
import { storedBadgeSchema, TicketEntities, ticketKeys } from '@crowsnest/entities';
import { AuditLog, Clock, createKey, hashKey } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { BadgeRenderer } from './badge-renderer';

const cursors = new CursorCodec('badges', sortKeySchema);

/** A badge's id is the hash of its key, which is not stored. */
@Injectable()
export class BadgesService {
  private readonly badges: DocumentStore<Badge>;

  constructor(
    private readonly clock: Clock,
    private readonly renderer: BadgeRenderer,
    private readonly audit: AuditLog,
    dynamo: Dynamo,
    { log }: TicketEntities,
  ) {
    this.badges = new DocumentStore(dynamo, log, storedBadgeSchema);
  }

  async create({ repo, team }: NewBadge, caller: Caller): Promise<{ badge: Badge; key: string }> {
    const { key, keyHash } = createKey();
    const badge = {
      id: keyHash,
      repo,
      team: team ?? null,
      createdAt: this.clock.now().toISOString(),
      createdBy: caller.login,
    };
    await this.audit.record(
      caller,
      { action: 'badge.created', target: repo, targetId: badge.id, after: badge },
      (writes) => this.badges.commit(this.badges.put(ticketKeys.badge(badge.id), badge), ...writes),
    );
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

  async revoke(id: string, caller: Caller): Promise<void> {
    const badge = await this.get(id);
    if (badge.createdBy !== caller.login && caller.role !== 'admin')
      throw new ApiError('forbidden', "Only an admin may revoke another user's badge.");
    await this.audit.record(
      caller,
      { action: 'badge.revoked', target: badge.repo, targetId: id, before: badge },
      (writes) => this.badges.commit(this.badges.delete(ticketKeys.badge(id)), ...writes),
    );
  }

  /** Returns the badge as SVG. `repo` picks one of the repositories that it covers. */
  async render(key: string, repo: string | undefined): Promise<string> {
    const stored = await this.badges.get(ticketKeys.badge(hashKey(key)));
    if (!stored) throw new ApiError('bad-signature', "The badge's key is wrong, or has been revoked.");
    return this.renderer.render(stored.value, repo);
  }

  private async get(id: string): Promise<Badge> {
    const stored = /^[\da-f]{32}$/.test(id) ? await this.badges.get(ticketKeys.badge(id)) : undefined;
    if (!stored) throw new ApiError('not-found', 'There is no badge with this id.');
    return stored.value;
  }
}
