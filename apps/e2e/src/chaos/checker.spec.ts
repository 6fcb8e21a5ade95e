import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Cleanup, eventually, Installation } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { check } from './checker';
import { LoadGenerator } from './load-generator';
import { RequestLog } from './request-log';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

/** A module hook that makes the built product treat every run as new. */
const SABOTAGE = `export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.includes('/dist/apps/')) return loaded;
  return { ...loaded, source: String(loaded.source).replace('deduplicator.add(run)', '($&, "new")') };
}`;

async function findViolationsAfterLoad(isSabotaged) {
  const installation = new Installation(cleanup);
  const preload = join(installation.home, 'preload.mjs');
  writeFileSync(join(installation.home, 'hook.mjs'), SABOTAGE);
  writeFileSync(preload, "import { register } from 'node:module'; register('./hook.mjs', import.meta.url);");
  const { api } = await installation.up(isSabotaged ? { NODE_OPTIONS: `--import=${pathToFileURL(preload)}` } : {});
  const load = await LoadGenerator.start(api, { seed: 1 }, cleanup);
  await eventually(() => expect(load.requestLog.outcomes.size).toBeGreaterThan(100));
  return check(load);
}

describe("the chaos test's checker", () => {
  it('passes the product, and fails it once its deduplication is broken', async () => {
    expect(await findViolationsAfterLoad(false)).toEqual([]);
    expect(await findViolationsAfterLoad(true)).toContainEqual(expect.stringMatching(/^doubled: event \d+$/));
  });

  it('finds what was lost, and what was refused but applied, and allows an unknown outcome to go either way', () => {
    const requestLog = new RequestLog();
    for (const statuses of [[503, 202], [400], [400, undefined], [503]])
      requestLog.record(requestLog.newName('event'), statuses);
    expect(requestLog.findViolations('event', ['event 2', 'event 3'])).toEqual([
      'missing: event 1 was accepted, and is lost',
      'applied: event 2 was refused, or never sent',
    ]);
  });
});
