import type { AccountEvent, MailStatus } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { sortBy, uniqBy } from 'es-toolkit/array';
import { v7 as timeOrderedUuid } from 'uuid';
import { isAddressedTo, toRecipient, type PersonalNotification } from '../domain/personal-rules';
import { MAIL_CONFIG, type MailConfig } from '../transports/mail.config';
import { PersonalMailJob } from './personal-mail.job';
import { PersonalMailStore } from './personal-mail.store';

/** Older events cause no mail. This is well within the time for which a sent mail is remembered. */
const MAX_EVENT_AGE_MS = 5 * DAY_MS;

/** Queues personal mail, once for each user and subject. */
@Injectable()
export class PersonalMailService {
  constructor(
    @Inject(MAIL_CONFIG) private readonly mail: MailConfig,
    private readonly clock: Clock,
    private readonly store: PersonalMailStore,
    private readonly job: PersonalMailJob,
  ) {}

  getStatus(): MailStatus {
    return { isConfigured: this.mail.smtpUrl !== undefined };
  }

  async copyUsers(events: readonly AccountEvent[]): Promise<void> {
    const ofUsers = events.filter(({ type }) => type.startsWith('crowsnest.user.'));
    const latest = uniqBy(sortBy(ofUsers, ['subjectsequence']).reverse(), ({ subject }) => subject);
    await this.store.saveRecipients(
      latest.map(({ subject, subjectsequence, data }) => ({
        id: subject,
        sequence: subjectsequence,
        recipient: toRecipient(data.user),
      })),
    );
  }

  /** Returns how many notices were queued. */
  async notify(notifications: readonly PersonalNotification[]): Promise<number> {
    const queuedAt = this.clock.now().toISOString();
    const recent = notifications.filter(({ time }) => addMilliseconds(time, MAX_EVENT_AGE_MS) > queuedAt);
    if (recent.length === 0 || !this.mail.smtpUrl) return 0;
    const recipients = await this.store.listRecipients();
    const mails = recent.flatMap((notification) => {
      const addressed = recipients.filter((recipient) => isAddressedTo(notification, recipient));
      return uniqBy(addressed, ({ email }) => email.toLowerCase()).map(({ id: userId }) => ({
        subject: notification.subject,
        mail: { ...notification.notice, id: timeOrderedUuid(), userId, queuedAt, failures: 0 },
      }));
    });
    const count = await this.store.enqueue(uniqBy(mails, ({ subject, mail }) => `${mail.userId} ${subject}`));
    if (count > 0) this.job.wake();
    return count;
  }
}
