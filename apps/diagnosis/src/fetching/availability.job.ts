import { eventMessage, type Bus } from '@crowsnest/bus';
import { cloudEvent, DIAGNOSIS_AVAILABLE, TOPICS } from '@crowsnest/contracts';
import { BackgroundJob, BUS, Clock, LOGGER } from '@crowsnest/platform';
import { addMilliseconds, MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { CiHosts } from '../hosts/ci-hosts';

const INTERVAL_MS = 2 * MINUTE_MS;
/** Once the service has been gone for this long, messages no longer wait for it. */
const VALID_FOR_MS = 5 * MINUTE_MS;

/** Tells the notifier which failures can expect a diagnosis, so that no message waits for one that cannot come. */
@Injectable()
export class AvailabilityJob extends BackgroundJob {
  private hasPublished = false;

  constructor(
    @Inject(LOGGER) logger: Logger,
    @Inject(BUS) private readonly bus: Bus,
    private readonly clock: Clock,
    private readonly hosts: CiHosts,
  ) {
    super(logger, INTERVAL_MS, 'Cannot announce the diagnosis service yet');
  }

  async run(): Promise<void> {
    const { sources } = this.hosts;
    // Even an empty list is sent once, because a token may have been removed since the last start.
    if (sources.length === 0 && this.hasPublished) return;
    const time = this.clock.now().toISOString();
    const data = { sources, until: addMilliseconds(time, VALID_FOR_MS) };
    const event = cloudEvent('diagnosis', randomUUID(), {
      type: DIAGNOSIS_AVAILABLE,
      time,
      subject: 'diagnosis',
      data,
    });
    await this.bus.publish(TOPICS.diagnosisEvents, [eventMessage(event)]);
    this.hasPublished = true;
  }
}
