/** Times failures on their way to the tickets, with and without channels that never answer. */

import { Cleanup, FakeReceiver, Installation } from '@crowsnest/testing';
import { range } from 'es-toolkit/math';
import { buildFailure, buildReport, getRepoName, waitUntilIdle } from './failures';
import { cycle, expectEqual, send } from './load';

export const FAILURES = 5_000;
const REPOS = 500;

export interface ChannelLoad {
  readonly channels: number;
  readonly failuresPerRequest: number;
}

/** Returns the seconds from the first report until every failure is counted. */
export function measureWithChannels({ channels, failuresPerRequest }: ChannelLoad): Promise<number> {
  return Cleanup.around(async (cleanup) => {
    const { api } = await new Installation(cleanup).up();
    const nextRepo = cycle(range(REPOS).map(getRepoName));
    const report = async (count: number): Promise<void> => {
      const next = (): ReturnType<typeof buildReport> =>
        buildReport(range(failuresPerRequest).map(() => buildFailure(nextRepo())));
      await send(api, { connections: 16, amount: count / failuresPerRequest, next });
    };
    await report(FAILURES);
    await waitUntilIdle(api);

    const receiver = await FakeReceiver.start(cleanup);
    receiver.reply = () => new Promise(() => undefined);
    for (let added = 0; added < channels; added++) {
      const channel = { kind: 'webhook', url: receiver.url, events: ['failure'] };
      expectEqual('The status of a new channel', (await api.post('/api/v1/channels', channel)).status, 201);
    }
    const startedAt = performance.now();
    await report(FAILURES);
    await api.get(`/api/v1/workflows/failing?repo=${getRepoName(0)}&wait=300`);
    const seconds = (performance.now() - startedAt) / 1000;
    const counted = (await api.tickets()).reduce((sum, { occurrenceCount }) => sum + occurrenceCount, 0);
    expectEqual('The failures that were counted', counted, 2 * FAILURES);
    return seconds;
  });
}
