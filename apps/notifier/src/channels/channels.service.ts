import { randomBytes, randomUUID } from 'node:crypto';
import {
  CursorCodec,
  DEFAULT_CHANNEL_EVENTS,
  isSameName,
  LIMITS,
  ApiError,
  validationError,
  type Channel,
  type ChannelPatch,
  type CreatedChannel,
  type NewChannel,
  type Page,
  type PageQuery,
} from '@crowsnest/contracts';
import { ServiceContext, STANDARD_SECRET_PREFIX } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { DispatchJob } from '../dispatch/dispatch.job';
import { parseDestination } from '../domain/destination';
import { mended, toChannelResponse, type StoredChannel } from '../domain/channel';
import { getChannelById, ChannelsStore } from '../storage/channels.store';

const cursors = new CursorCodec('channels', z.string());

@Injectable()
export class ChannelsService {
  constructor(
    private readonly context: ServiceContext,
    private readonly store: ChannelsStore,
    private readonly dispatcher: DispatchJob,
  ) {}

  /** By name. */
  async list({ limit, cursor }: PageQuery, isForAdmin: boolean): Promise<Page<Channel>> {
    const after = cursors.decode(cursor) ?? '';
    const orderOf = ({ name }: Channel): string => name.toLowerCase();
    const found = (await this.store.all())
      .filter((channel) => orderOf(channel) > after)
      .sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
    return cursors.page(
      found.map((channel) => toChannelResponse(channel, isForAdmin)),
      limit,
      orderOf,
    );
  }

  async create({ kind, ...settings }: NewChannel): Promise<CreatedChannel> {
    const id = randomUUID();
    const secret = kind === 'webhook' ? STANDARD_SECRET_PREFIX + randomBytes(32).toString('base64') : undefined;
    const all = await this.store.change((channels) => {
      if (channels.length >= LIMITS.channels)
        throw new ApiError('limit-reached', `There can be ${LIMITS.channels} channels.`);
      const plain: StoredChannel = {
        id,
        kind,
        secret,
        url: '',
        name: freeName(kind, channels),
        createdAt: this.context.now().toISOString(),
        events: [...DEFAULT_CHANNEL_EVENTS],
        repos: null,
        teams: null,
        remindAfter: '24h',
        isEnabled: true,
      };
      return [...channels, this.changed(plain, settings, channels)];
    });
    const channel = getChannelById(all, id);
    return { ...toChannelResponse(channel, true), secret: channel.secret };
  }

  async update(id: string, patch: ChannelPatch): Promise<Channel> {
    const all = await this.store.change((channels) => {
      const before = getChannelById(channels, id);
      const after = this.changed(before, patch, channels);
      const isMended =
        (patch.url ?? patch.to ?? patch.from ?? patch.secret) !== undefined || (after.isEnabled && !before.isEnabled);
      return channels.map((channel) => (channel !== before ? channel : isMended ? mended(after) : after));
    });
    this.dispatcher.wake();
    return toChannelResponse(getChannelById(all, id), true);
  }

  /** Its deliveries can no longer be reached, and expire by themselves. */
  async remove(id: string): Promise<void> {
    await this.store.change((channels) => {
      const gone = getChannelById(channels, id);
      return channels.filter((channel) => channel !== gone);
    });
    this.dispatcher.wake();
  }

  private changed(before: StoredChannel, patch: ChannelPatch, channels: readonly StoredChannel[]): StoredChannel {
    const {
      name = before.name,
      url,
      to,
      from,
      secret = before.secret,
      events = before.events,
      remindAfter = before.remindAfter,
    } = patch;
    const { repos = before.repos, teams = before.teams, isEnabled = before.isEnabled || url !== undefined } = patch;
    if (channels.some((other) => other.id !== before.id && isSameName(other.name, name)))
      throw validationError([{ field: 'name', message: 'is taken' }], 'name-taken');
    if (secret && before.kind !== 'webhook')
      throw validationError([{ field: 'secret', message: 'is only for a webhook' }]);
    // A new URL keeps the recipients and the sender, unless it names its own.
    const keepsRecipients = url === undefined || (/^smtp/i.test(url) && !/[?&]to=/.test(url));
    const given = {
      url: url ?? before.url,
      to: to ?? (keepsRecipients ? before.to : undefined),
      from: from ?? (/^smtp.*[?&]from=/i.test(url ?? '') ? undefined : before.from),
    };
    return {
      ...before,
      name,
      secret,
      remindAfter,
      isEnabled,
      events: [...new Set(events)],
      repos: repos?.length ? repos : null,
      teams: teams?.length ? teams : null,
      ...((url ?? to ?? from) !== undefined && parseDestination(before.kind, given, this.context.settings.mail)),
    };
  }
}

function freeName(kind: string, channels: readonly StoredChannel[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? kind : `${kind}-${number}`;
    if (!channels.some((channel) => isSameName(channel.name, name))) return name;
  }
}
