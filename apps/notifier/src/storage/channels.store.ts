import { ApiError } from '@crowsnest/contracts';
import { DocumentStore } from '@crowsnest/dynamo';
import { NotifierEntities, notifierKeys } from '@crowsnest/entities';
import { VERSION_CONFLICT, retryOnConflict } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { StoredChannel } from '../domain/channel';

/** Within DynamoDB's 400 KB. */
const MAX_BYTES = 350_000;

@Injectable()
export class ChannelsStore {
  private readonly documents: DocumentStore<StoredChannel[]>;

  constructor({ dynamo }: ServiceContext, { table }: NotifierEntities) {
    this.documents = new DocumentStore(dynamo, table, z.any());
  }

  /** Oldest first. */
  async all(): Promise<StoredChannel[]> {
    return (await this.documents.get(notifierKeys.channels))?.value ?? [];
  }

  async get(id: string): Promise<StoredChannel> {
    return getChannelById(await this.all(), id);
  }

  /** `decide` is called again if another writer gets in between. */
  change(decide: (channels: StoredChannel[]) => StoredChannel[]): Promise<StoredChannel[]> {
    return retryOnConflict(async () => {
      const { value = [], version = 0 } = (await this.documents.get(notifierKeys.channels)) ?? {};
      const after = decide(value);
      if (Buffer.byteLength(JSON.stringify(after)) > MAX_BYTES)
        throw new ApiError('limit-reached', 'The channels together are over 350 KB. Use fewer, wider patterns.');
      return (await this.documents.commit(
        this.documents.put(notifierKeys.channels, after, { expectedVersion: version }),
      ))
        ? after
        : VERSION_CONFLICT;
    });
  }
}

export function getChannelById(channels: readonly StoredChannel[], id: string): StoredChannel {
  const channel = channels.find((candidate) => candidate.id === id.toLowerCase());
  if (!channel) throw new ApiError('not-found', 'There is no channel with this id.');
  return channel;
}
