import {
  ApiError,
  CursorCodec,
  DEFAULT_CHANNEL_EVENTS,
  DEFAULT_REMIND_AFTER,
  LIMITS,
  type Caller,
  type Channel,
  type ChannelPatch,
  type ChannelPreview,
  type ChannelPreviewRequest,
  type CreatedChannel,
  type NewChannel,
  type Page,
  type PageQuery,
} from '@crowsnest/contracts';
import type { StoredChannel } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { randomBytes, randomUUID } from 'node:crypto';
import * as z from 'zod';
import { DispatchJob } from '../dispatch/dispatch.job';
import { findChangedSecrets, resetRetries, toAdminResponse, toMemberResponse } from '../domain/channel';
import { applyChannelPatch, findFreeName } from '../domain/channel-patch';
import { getInitialUrl } from '../domain/kind-settings';
import {
  assertChangeAllowed,
  assertSecretsNotRedirected,
  canManageChannel,
  requireManagedChannel,
} from '../domain/maintainers';
import { ChannelsStore, getChannelById } from '../storage/channels.store';
import { DeliveriesStore } from '../storage/deliveries.store';
import { MAIL_CONFIG, type MailConfig } from '../transports/mail.config';
import { TEAM_CHANNEL_HOSTS } from './channels.config';

const cursors = new CursorCodec('channels', z.string());

@Injectable()
export class ChannelsService {
  constructor(
    @Inject(MAIL_CONFIG) private readonly mail: MailConfig,
    @Inject(TEAM_CHANNEL_HOSTS) private readonly allowedHosts: readonly string[],
    private readonly clock: Clock,
    private readonly store: ChannelsStore,
    private readonly deliveries: DeliveriesStore,
    private readonly dispatchJob: DispatchJob,
  ) {}

  /** Sorted by name. */
  async list({ limit, cursor }: PageQuery, caller: Caller): Promise<Page<Channel>> {
    const after = cursors.decode(cursor) ?? '';
    const getSortKey = ({ name }: StoredChannel): string => name.toLowerCase();
    const found = (await this.store.list())
      .filter((channel) => getSortKey(channel) > after)
      .sort((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1));
    const { items, nextCursor } = cursors.page(found, limit, getSortKey);
    return {
      items: await Promise.all(
        items.map(async (channel) =>
          canManageChannel(caller, channel) ? this.present(channel) : toMemberResponse(channel),
        ),
      ),
      nextCursor,
    };
  }

  async get(id: string, caller: Caller): Promise<Channel> {
    return this.present(requireManagedChannel(caller, await this.store.get(id)));
  }

  async create(request: NewChannel, caller: Caller): Promise<CreatedChannel> {
    const id = randomUUID();
    const all = await this.store.change((channels) => {
      if (channels.length >= LIMITS.channels)
        throw new ApiError('limit-reached', `There can be at most ${LIMITS.channels} channels.`);
      return [...channels, this.buildChannel(id, request, channels, caller)];
    }, caller);
    const channel = getChannelById(all, id);
    return { ...toAdminResponse(channel, null), secret: channel.secret };
  }

  async preview({ id, ...request }: ChannelPreviewRequest, caller: Caller): Promise<ChannelPreview> {
    const channels = await this.store.list();
    const before = id === undefined ? undefined : getChannelById(channels, id);
    const after = before
      ? this.applyPatch(before, request, channels)
      : this.buildChannel(randomUUID(), request, channels, caller);
    return {
      ...toAdminResponse(after, null),
      changedSecrets: findChangedSecrets(before, after).filter((field) => field in request),
    };
  }

  async update(id: string, patch: ChannelPatch, caller: Caller): Promise<Channel> {
    const all = await this.store.change((channels) => {
      const before = requireManagedChannel(caller, getChannelById(channels, id));
      const after = this.applyPatch(before, patch, channels);
      assertChangeAllowed(caller, before, after, this.allowedHosts);
      assertSecretsNotRedirected(caller, before, after, patch);
      const resetsRetries =
        (patch.url ?? patch.to ?? patch.from ?? patch.secret ?? patch.routingKey) !== undefined ||
        after.headers !== before.headers ||
        (after.isEnabled && !before.isEnabled);
      return channels.map((channel) => (channel !== before ? channel : resetsRetries ? resetRetries(after) : after));
    }, caller);
    this.dispatchJob.wake();
    return this.present(getChannelById(all, id));
  }

  /** The channel's deliveries become unreachable, and are left to expire. */
  async remove(id: string, caller: Caller): Promise<void> {
    await this.store.change((channels) => {
      const gone = requireManagedChannel(caller, getChannelById(channels, id));
      return channels.filter((channel) => channel !== gone);
    }, caller);
    this.dispatchJob.wake();
  }

  private async present(channel: StoredChannel): Promise<Channel> {
    return toAdminResponse(channel, await this.deliveries.findCurrentError(channel.id));
  }

  private buildChannel(
    id: string,
    { kind, ...settings }: NewChannel,
    channels: readonly StoredChannel[],
    caller: Caller,
  ): StoredChannel {
    const plain: StoredChannel = {
      id,
      kind,
      secret: kind === 'webhook' ? `whsec_${randomBytes(32).toString('base64')}` : undefined,
      url: '',
      name: findFreeName(kind, channels),
      createdAt: this.clock.now().toISOString(),
      events: [...DEFAULT_CHANNEL_EVENTS],
      repos: null,
      teams: null,
      remindAfter: DEFAULT_REMIND_AFTER,
      isEnabled: true,
    };
    const created = this.applyPatch(plain, { ...settings, url: getInitialUrl(kind, settings.url) }, channels);
    assertChangeAllowed(caller, plain, created, this.allowedHosts);
    return created;
  }

  private applyPatch(before: StoredChannel, patch: ChannelPatch, channels: readonly StoredChannel[]): StoredChannel {
    return applyChannelPatch(before, patch, channels, this.mail, this.clock.now().toISOString());
  }
}
