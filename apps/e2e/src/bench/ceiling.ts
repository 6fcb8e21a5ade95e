import { Cleanup } from '@crowsnest/platform';
import { Api, createTempFolder, TestProcess } from '@crowsnest/testing';
import { resolve } from 'node:path';
import { buildFailure, buildReport, getRepoName } from './failures';
import { expectEqual, getRate, send } from './load';
import type { Measure } from './measure';

/** Returns the rate at which `tools/peers/ceiling.js` stores failures, one in each request. */
export function measureCeiling(measure: Measure, connections: number): Promise<number> {
  return Cleanup.around(async (cleanup) => {
    const program = new TestProcess([process.execPath, resolve('tools/peers/ceiling.js')], createTempFolder(cleanup));
    cleanup.add(() => program.stop());
    const api = new Api(await program.url());
    let sent = 0;
    const next = (): ReturnType<typeof buildReport> => buildReport([buildFailure(getRepoName(sent++ % 1_000))]);
    const result = await measure((seconds) => send(api, { connections, seconds, next }));
    expectEqual('The stored failures', (await api.get<{ count: number }>('/healthz')).body.count, sent);
    return getRate(result);
  });
}
