import { randomUUID } from 'node:crypto';
import { eventMessage, type Bus, type BusMessage } from '@crowsnest/bus';
import { cloudEvent, getConsumers, TOPICS } from '@crowsnest/contracts';
import type { Api } from '@crowsnest/testing';
import type { ProgressProbe } from './chaos-run';

/** Quiet topics get events of an unknown type, which consumers pass over. */
export function probeConsumers(bus: Bus): ProgressProbe {
  const topics = Object.values(TOPICS);
  const readers = topics.flatMap((topic) => getConsumers(topic).map((group) => ({ group, topic })));
  return async () => {
    const probed = topics.filter((topic) => topic !== TOPICS.workflowEvents);
    await Promise.all(probed.map((topic) => bus.publish(topic, Array.from({ length: 12 }, createProbeEvent))));
    let behind = await Promise.all(
      readers.map(async (reader) => ({ ...reader, targets: await bus.getBacklog(reader.group, reader.topic) })),
    );
    return async () => {
      const backlogs = await Promise.all(behind.map(({ group, topic }) => bus.getBacklog(group, topic)));
      behind = behind
        .map((reader, index) => ({
          ...reader,
          targets: reader.targets.flatMap(({ partition, end }) => {
            const position = backlogs[index]?.find((range) => range.partition === partition)?.position ?? end;
            return position < end ? [{ partition, position, end }] : [];
          }),
        }))
        .filter(({ targets }) => targets.length > 0);
      return behind.map(({ group, topic, targets }) => `${group} on ${topic} ${JSON.stringify(targets)}`);
    };
  };
}

/** Also requires that the product calls itself ready, and accepts a report. */
export function probeProduct(bus: Bus, admin: Api): ProgressProbe {
  return async () => {
    const findStuck = await probeConsumers(bus)();
    return async () => {
      const stuck = await findStuck();
      if (stuck.length > 0) return stuck;
      const ready = await admin.get('/readyz');
      const report = await admin.report({ repo: 'probe/green', status: 'success' });
      return ready.status === 200 && report.status === 202
        ? []
        : [`/readyz answers ${ready.status}, and a report ${report.status}`];
    };
  };
}

function createProbeEvent(): BusMessage {
  const event = { type: 'chaos.probe', time: new Date().toISOString(), subject: randomUUID(), data: {} };
  return eventMessage(cloudEvent('gateway', randomUUID(), event));
}
