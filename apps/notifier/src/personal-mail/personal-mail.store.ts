import { commitWriteGroups, DocumentStore, Dynamo } from '@crowsnest/dynamo';
import {
  expiryAfter,
  NotifierEntities,
  notifierKeys,
  queuedMailSchema,
  recipientSchema,
  type ItemKey,
  type QueuedMail,
  type Recipient,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import * as z from 'zod';

/** How long it is remembered that a user was told of something. */
const REMEMBERED_DAYS = 35;
const MAX_READ = 5_000;

@Injectable()
export class PersonalMailStore {
  private readonly recipients: DocumentStore<Recipient | null>;
  private readonly queue: DocumentStore<QueuedMail>;
  private readonly mailed: DocumentStore<boolean>;

  constructor(
    private readonly dynamo: Dynamo,
    private readonly clock: Clock,
    { table }: NotifierEntities,
  ) {
    this.recipients = new DocumentStore(dynamo, table, recipientSchema.nullable());
    this.queue = new DocumentStore(dynamo, table, queuedMailSchema);
    this.mailed = new DocumentStore(dynamo, table, z.boolean(), { now: clock.now });
  }

  /** A null copy stays, so that an older event that is delivered again cannot bring the user back. */
  saveRecipients(copies: readonly { id: string; sequence: number; recipient: Recipient | null }[]): Promise<void> {
    return this.recipients.commitEach(
      copies.map(({ id, sequence, recipient }) =>
        this.recipients.putIfNewer({ PK: notifierKeys.recipients, SK: id }, recipient, sequence),
      ),
    );
  }

  async listRecipients(): Promise<Recipient[]> {
    return (await this.recipients.list(notifierKeys.recipients)).flatMap(({ value }) => value ?? []);
  }

  /** Skips each mail whose user has been told of its subject. Returns how many were queued. */
  async enqueue(mails: readonly { subject: string; mail: QueuedMail }[]): Promise<number> {
    const groups = mails.map(({ subject, mail }) => ({
      writes: [
        this.mailed.put(getMailedKey(mail.userId, subject), true, {
          expectedVersion: 0,
          expiresAt: expiryAfter(mail.queuedAt, REMEMBERED_DAYS),
        }),
        this.queue.put(getQueueKey(mail), mail),
      ],
    }));
    let count = 0;
    await commitWriteGroups(this.dynamo, groups, (committed) => (count += committed.length));
    return count;
  }

  /** Oldest first. */
  async listQueue(): Promise<QueuedMail[]> {
    return (await this.queue.list(notifierKeys.mailQueue, {}, MAX_READ)).map(({ value }) => value);
  }

  update(mails: readonly QueuedMail[]): Promise<void> {
    return this.queue.commitEach(mails.map((mail) => this.queue.put(getQueueKey(mail), mail)));
  }

  remove(mails: readonly QueuedMail[]): Promise<void> {
    return this.queue.commitEach(mails.map((mail) => this.queue.delete(getQueueKey(mail))));
  }

  async wasMailed(userId: string, subject: string): Promise<boolean> {
    return (await this.mailed.get(getMailedKey(userId, subject))) !== undefined;
  }

  markMailed(userId: string, subjects: readonly string[]): Promise<void> {
    const expiresAt = expiryAfter(this.clock.now().toISOString(), REMEMBERED_DAYS);
    return this.mailed.commitEach(
      subjects.map((subject) => this.mailed.put(getMailedKey(userId, subject), true, { expiresAt })),
    );
  }
}

function getMailedKey(userId: string, subject: string): ItemKey {
  return notifierKeys.mailed(userId, hash('sha1', subject));
}

function getQueueKey({ id }: QueuedMail): ItemKey {
  return { PK: notifierKeys.mailQueue, SK: id };
}
