import { eventMessage, type Bus } from '@crowsnest/bus';
import { cloudEvent, POLICY_UPDATED, TOPICS } from '@crowsnest/contracts';
import { BackgroundJob, BUS, Clock, LOGGER } from '@crowsnest/platform';
import { HOUR_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { RulesStore } from '../storage/rules.store';

const INTERVAL_MS = 5_000;
/** A diagnosis service that starts later must find the policy, whatever the topic's retention has deleted. */
const REPEAT_AFTER_MS = HOUR_MS;

/** Publishes the policy for logs. Each event holds all of it, so none has to go through the outbox. */
@Injectable()
export class PolicyPublisherJob extends BackgroundJob {
  private published = { version: 0, at: 0 };
  private lastFailure?: string;

  constructor(
    @Inject(LOGGER) logger: Logger,
    @Inject(BUS) private readonly bus: Bus,
    private readonly clock: Clock,
    private readonly rules: RulesStore,
  ) {
    super(logger, INTERVAL_MS, 'Cannot publish the policy yet');
  }

  async run(): Promise<void> {
    const { version, rules } = await this.rules.getWithVersion();
    const now = this.clock.now();
    const isFresh = version === this.published.version && now.getTime() - this.published.at < REPEAT_AFTER_MS;
    if (version === 0 || isFresh) return;

    const event = cloudEvent('tickets', `policy:${version}`, {
      type: POLICY_UPDATED,
      time: now.toISOString(),
      subject: 'policy',
      data: { version, rules: rules.getLogRules() },
    });
    await this.bus.publish(TOPICS.policyEvents, [eventMessage(event)]);
    this.published = { version, at: now.getTime() };
  }

  /** A cluster without the diagnosis service may lack the topic for good, which is worth only one warning. */
  protected override logFailure(cause: string): void {
    if (cause !== this.lastFailure) super.logFailure(cause);
    this.lastFailure = cause;
  }
}
