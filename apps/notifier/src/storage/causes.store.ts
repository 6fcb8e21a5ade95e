import { causeRepoSchema, LIMITS, type CauseRepo, type CauseRepoUpdate } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, type StoredDocument } from '@crowsnest/dynamo';
import {
  causeMessagesSchema,
  copiedCauseSchema,
  expiryAfter,
  NotifierEntities,
  notifierKeys,
  type CauseMessages,
  type CopiedCause,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import * as z from 'zod';
import type { CauseDecision } from '../domain/cause-rules';
import { createDelivery } from '../domain/delivery';
import { DeliveriesStore } from './deliveries.store';

/** A cause that is over only has to stay until its last messages have been queued. */
const CLOSED_CAUSE_DAYS = 1;

/** Copies of the causes and their repositories, and the last message about each to each channel. */
@Injectable()
export class CausesStore {
  private readonly causes: DocumentStore<CopiedCause>;
  private readonly repos: DocumentStore<CauseRepo>;
  private readonly failures: DocumentStore<string>;
  private readonly messages: DocumentStore<CauseMessages>;

  constructor(
    dynamo: Dynamo,
    private readonly clock: Clock,
    { table }: NotifierEntities,
    private readonly deliveries: DeliveriesStore,
  ) {
    this.causes = new DocumentStore(dynamo, table, copiedCauseSchema, { now: clock.now });
    this.repos = new DocumentStore(dynamo, table, causeRepoSchema, { now: clock.now });
    this.failures = new DocumentStore(dynamo, table, z.string(), { now: clock.now });
    this.messages = new DocumentStore(dynamo, table, causeMessagesSchema, { includeExpired: true });
  }

  async find(id: string): Promise<CopiedCause | undefined> {
    return (await this.causes.get({ PK: notifierKeys.causes, SK: id }))?.value;
  }

  /** Returns the open ones, and those that have just closed. */
  async list(): Promise<CopiedCause[]> {
    return (await this.causes.list(notifierKeys.causes)).map(({ value }) => value);
  }

  async listRepos(id: string): Promise<CauseRepo[]> {
    return (await this.repos.list(notifierKeys.causeRepos(id))).map(({ value }) => value);
  }

  /**
   * Takes the changed repositories, oldest change first. The cause is written last, so a repeat after a crash writes all
   * of it again.
   */
  async save(copy: CopiedCause, changed: readonly CauseRepoUpdate[]): Promise<void> {
    const { id, status } = copy.cause;
    const now = this.clock.now().toISOString();
    const options = { expiresAt: expiryAfter(now, LIMITS.historyDays) };
    const repos = new Map(changed.map((repo) => [repo.ticketId, causeRepoSchema.parse(repo)]));
    const failures = new Map(changed.flatMap((repo) => repo.failureIds.map((failureId) => [failureId, repo.status])));
    await this.repos.commitEach([
      ...[...repos].map(([SK, repo]) =>
        this.repos.putIfNewer({ PK: notifierKeys.causeRepos(id), SK }, repo, copy.sequence, options.expiresAt),
      ),
      ...[...failures].map(([failureId, repoStatus]) => {
        const key = notifierKeys.failureCause(failureId);
        return repoStatus === 'removed' ? this.failures.delete(key) : this.failures.put(key, failureId, options);
      }),
    ]);
    const expiresAt = status === 'done' ? expiryAfter(now, CLOSED_CAUSE_DAYS) : undefined;
    await this.causes.commit(
      this.causes.putIfNewer({ PK: notifierKeys.causes, SK: id }, copy, copy.sequence, expiresAt),
    );
  }

  /** Returns those of the failures that belong to a cause. */
  async findGrouped(failureIds: readonly string[]): Promise<Set<string>> {
    return new Set((await this.failures.getMany(failureIds.map(notifierKeys.failureCause))).map(({ value }) => value));
  }

  /** The result has one element for each id. */
  async getMessages(ids: readonly string[]): Promise<(StoredDocument<CauseMessages> | undefined)[]> {
    const keys = ids.map(notifierKeys.causeMessages);
    const stored = new Map((await this.messages.getMany(keys)).map((found) => [found.key.PK, found]));
    return keys.map(({ PK }) => stored.get(PK));
  }

  /** Queues the messages in the transaction that records them. Returns false after a version conflict. */
  saveDecision(id: string, expectedVersion: number, { messages, notifications }: CauseDecision): Promise<boolean> {
    const now = this.clock.now();
    const expiresAt = messages.isClosed ? expiryAfter(now.toISOString(), LIMITS.historyDays) : undefined;
    return this.messages.commit(
      this.messages.put(notifierKeys.causeMessages(id), messages, { expectedVersion, expiresAt }),
      ...notifications.flatMap(({ channel, notice }) =>
        this.deliveries.buildWrites(channel.id, createDelivery(notice, now)),
      ),
    );
  }
}
