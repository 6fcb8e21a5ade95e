import { describeDigest, describeDigestSchedule, ROUTES, type Channel } from '@crowsnest/contracts';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { printResult, type JsonOption } from '../output/print';

type DigestOptions = JsonOption & { send?: boolean; schedule?: object; off?: boolean };

/** The server checks the three parts. */
const SCHEDULE = /^([a-z.]+),?\s+(?:at\s+)?(\d[\d:.]*(?:\s?[ap]\.?m\.?(?![a-z]))?)(?:,?\s+(.+))?$/i;

export function createScheduleOption(flag: string): Option {
  return new Option(`${flag} <when>`, 'when to send a weekly digest, such as "friday 09:00 Europe/Berlin"').argParser(
    (text) => {
      const [, day, time, timeZone] = SCHEDULE.exec(text.trim()) ?? [];
      if (!day)
        throw new InvalidArgumentError('Give a day, a time and a time zone, such as "friday 09:00 Europe/Berlin".');
      return { day, time, timeZone };
    },
  );
}

export function addDigestCommand(channel: Command, findChannel: (input: string) => Promise<Channel>): void {
  channel
    .command('digest')
    .description("preview or send a channel's weekly digest, or change its schedule (admin)")
    .argument('<channel>', 'its name or id')
    .addOption(new Option('--send', 'send it now, apart from its schedule').conflicts(['schedule', 'off']))
    .addOption(createScheduleOption('--schedule').conflicts('off'))
    .option('--off', 'remove the schedule')
    .option('--json', 'print JSON')
    .action(async (input: string, { send, schedule, off, json }: DigestOptions) => {
      const client = new ApiClient();
      const { id } = await findChannel(input);
      if (send) {
        const delivery = await client.call(ROUTES.sendChannelDigest, { id });
        printResult({ json }, delivery, [`Queued: ${delivery.headline}`]);
      } else if (schedule ?? off) {
        const changed = await client.call(ROUTES.updateChannel, { id, body: { digest: schedule ?? null } });
        const when = changed.digest ? `a digest every ${describeDigestSchedule(changed.digest)}` : 'no digest';
        printResult({ json }, changed, [`${changed.name} gets ${when}.`]);
      } else {
        const digest = await client.call(ROUTES.previewChannelDigest, { id });
        const { headline, lines } = describeDigest(digest);
        printResult({ json }, digest, [headline, '', ...lines]);
      }
    });
}
