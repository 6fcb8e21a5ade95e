import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Cleanup, eventually, Installation } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from '@jest/globals';
import { check } from './checker';
import { Load } from './load-generator';
import { Ledger } from './request-log';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

/** A module hook that makes the built product take every run for a new one. */
const SABOTAGE = `export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.includes('/dist/apps/')) return loaded;
  return { ...loaded, source: String(loaded.source).replace('sieve.admit(run)', '(sieve.admit(run), true)') };
}`;

async function faultsAfterLoad(isSabotaged) {
  const installation = new Installation(cleanup);
  const preload = join(installation.home, 'preload.mjs');
  writeFileSync(join(installation.home, 'hook.mjs'), SABOTAGE);
  writeFileSync(preload, "import { register } from 'node:module'; register('./hook.mjs', import.meta.url);");
  const { api } = await installation.up(isSabotaged ? { NODE_OPTIONS: `--import=${pathToFileURL(preload)}` } : {});
  const load = await Load.start(api, 1, cleanup);
  await eventually(() => expect(load.ledger.fates.size).toBeGreaterThan(100));
  return check(load);
}

describe("the chaos test's checker", () => {
  it('passes the product, and fails it once its deduplication is broken', async () => {
    expect(await faultsAfterLoad(false)).toEqual([]);
    expect(await faultsAfterLoad(true)).toContainEqual(expect.stringMatching(/^doubled: event \d+$/));
  });

  it('finds what was lost, and what was refused but applied, and lets the unknown be either', () => {
    const ledger = new Ledger();
    for (const statuses of [[503, 202], [400], [400, undefined], [503]]) ledger.note(ledger.newName('event'), statuses);
    expect(ledger.faultsOf('event', ['event 2', 'event 3'])).toEqual([
      'missing: event 1 was accepted, and is lost',
      'applied: event 2 was refused, or never sent',
    ]);
  });
});
