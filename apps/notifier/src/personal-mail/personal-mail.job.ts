import { getDiagnosisIds } from '@crowsnest/contracts';
import type { Lease } from '@crowsnest/dynamo';
import { NotifierEntities, type QueuedMail, type Recipient } from '@crowsnest/entities';
import { BackgroundJob, Clock, LeaseFactory, LOGGER, Metrics, PublicUrl } from '@crowsnest/platform';
import { groupBy } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { difference, uniq } from 'es-toolkit/array';
import { hash } from 'node:crypto';
import type { Logger } from 'pino';
import { getDueTime, scheduleRetry } from '../domain/personal-schedule';
import { buildPersonalMessage } from '../messages/personal-message';
import { CausesStore } from '../storage/causes.store';
import { DiagnosesStore } from '../storage/diagnoses.store';
import { sendMail } from '../transports/mail.client';
import { MAIL_CONFIG, type MailConfig } from '../transports/mail.config';
import { PersonalMailStore } from './personal-mail.store';

const INTERVAL_MS = 10_000;

interface ExplainedMail {
  readonly mail: QueuedMail;
  /** The headline of its failure's diagnosis. */
  readonly reason?: string;
  /** Set if its failure belongs to a cause. */
  readonly causeSubject?: string;
}

/** Sends personal mail, on the one replica that holds the lease. */
@Injectable()
export class PersonalMailJob extends BackgroundJob {
  private readonly lease: Lease;
  private readonly attempts: ReturnType<Metrics['counter']>;
  private timer?: NodeJS.Timeout;

  constructor(
    @Inject(LOGGER) logger: Logger,
    @Inject(MAIL_CONFIG) private readonly mail: MailConfig,
    private readonly clock: Clock,
    private readonly publicUrl: PublicUrl,
    private readonly store: PersonalMailStore,
    private readonly diagnoses: DiagnosesStore,
    private readonly causes: CausesStore,
    leases: LeaseFactory,
    entities: NotifierEntities,
    metrics: Metrics,
  ) {
    super(logger, INTERVAL_MS, 'Cannot send personal mail yet');
    this.lease = leases.create(entities.table, 'personal-mail');
    this.attempts = metrics.counter('crowsnest_personal_mail_total', 'Attempts to send personal mail', ['outcome']);
  }

  async run(signal: AbortSignal): Promise<void> {
    if (!this.mail.smtpUrl || !(await this.lease.acquire())) return;
    const queue = await this.store.listQueue();
    if (queue.length === 0) return;
    const [recipients, logSources] = await Promise.all([this.store.listRecipients(), this.diagnoses.getLogSources()]);
    let nextAt = Infinity;
    for (const [userId, mails] of groupBy(queue, (mail) => mail.userId)) {
      const dueAt = getDueTime(mails, logSources);
      if (dueAt > this.clock.now().getTime()) nextAt = Math.min(nextAt, dueAt);
      else if (signal.aborted || !(await this.lease.acquire())) return;
      else
        await this.deliver(
          recipients.find(({ id }) => id === userId),
          mails,
          signal,
        );
    }
    clearTimeout(this.timer);
    const waitMs = nextAt - this.clock.now().getTime();
    if (waitMs < INTERVAL_MS) this.timer = setTimeout(() => this.wake(), waitMs).unref();
  }

  override async beforeApplicationShutdown(): Promise<void> {
    await this.stop();
    clearTimeout(this.timer);
    await this.lease.release().catch(() => undefined);
  }

  /** The user may have been deleted, or have changed their mind, since the notices were queued. */
  private async deliver(recipient: Recipient | undefined, mails: QueuedMail[], signal: AbortSignal): Promise<void> {
    const wanted = await this.explain(mails.filter(({ event }) => recipient?.mailOn.includes(event)));
    const toSend = await this.dropKnownCauses(wanted);
    const [first, ...rest] = toSend.map(({ mail, reason = '' }) => ({ ...mail, lines: [reason, ...mail.lines] }));
    if (!recipient || !first) return this.store.remove(mails);

    const message = buildPersonalMessage([first, ...rest], this.publicUrl.base);
    const id = hash('sha1', toSend.map(({ mail }) => mail.id).join());
    const { error } = await sendMail({ url: 'mailto:', to: [recipient.email] }, { message, id }, this.mail, signal);
    if (error && signal.aborted) return;
    this.attempts.inc({ outcome: error ? 'failed' : 'sent' });
    if (!error) {
      await this.store.remove(mails);
      return this.store.markMailed(recipient.id, uniq(toSend.flatMap(({ causeSubject }) => causeSubject ?? [])));
    }
    this.logger.warn({ login: recipient.login, cause: error }, 'Personal mail could not be delivered');
    const retries = toSend.flatMap(({ mail }) => scheduleRetry(mail, this.clock.now().toISOString()) ?? []);
    await this.store.update(retries);
    await this.store.remove(mails.filter((mail) => !retries.some((retry) => retry.id === mail.id)));
    this.wake();
  }

  private async explain(mails: readonly QueuedMail[]): Promise<ExplainedMail[]> {
    const failureIds = uniq(mails.flatMap(({ failure }) => failure?.id ?? []));
    if (failureIds.length === 0) return mails.map((mail) => ({ mail }));
    const [byId, causes] = await Promise.all([
      this.diagnoses.getMany(uniq(failureIds.flatMap(getDiagnosisIds))),
      this.causes.list(),
    ]);
    return mails.map((mail) => {
      const diagnosis = (mail.failure ? getDiagnosisIds(mail.failure.id) : [])
        .flatMap((id) => byId.get(id)?.diagnosis ?? [])
        .find(({ headline }) => headline !== null);
      const found = causes.find(({ cause }) => cause.status === 'open' && cause.signature === diagnosis?.signature);
      return { mail, reason: diagnosis?.headline ?? undefined, causeSubject: found && `commits of ${found.cause.id}` };
    });
  }

  /** Someone whose commits turn many repositories red for one cause gets only one mail about it. */
  private async dropKnownCauses(mails: readonly ExplainedMail[]): Promise<ExplainedMail[]> {
    const known: ExplainedMail[] = [];
    for (const [subject, group] of groupBy(mails, ({ causeSubject = '' }) => causeSubject))
      if (subject && (await this.store.wasMailed(group[0].mail.userId, subject))) known.push(...group);
    return difference(mails, known);
  }
}
