import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { constants } from 'node:zlib';
import { SIGNING_PRODUCERS } from '@crowsnest/contracts';
import type { Environment } from '@crowsnest/settings';
import { FakeGithub, Installation, type Cleanup } from '@crowsnest/testing';
import { create } from 'tar';
import { fillSample, readSampleResponses, SAMPLE_SETTINGS } from './sample-data';

export const FORMATS_FOLDER = resolve('apps/e2e/formats');

/** Stored things expire, so a sample is opened at the time at which it was made. */
export function getFixedClockEnvironment(instant: string): Environment {
  return {
    NODE_OPTIONS: `--import=${pathToFileURL(join(FORMATS_FOLDER, 'set-clock.js')).href}`,
    CLOCK_SET_TO: instant,
  };
}

/** Uses the built product to create a data folder and an archive, and saves its API responses. */
export async function writeFormatSample(name: string, cleanup: Cleanup): Promise<void> {
  const folder = join(FORMATS_FOLDER, name);
  const github = await FakeGithub.start(cleanup);
  mkdirSync(folder);
  const installation = new Installation(cleanup, {
    ...SAMPLE_SETTINGS,
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.token,
  });
  const { api, program } = await installation.up();
  const sample = await fillSample(api, github, new Date());
  const answers = await readSampleResponses(api, sample);
  writeFileSync(
    join(folder, 'answers.json'),
    `${JSON.stringify({ madeAt: new Date().toISOString(), token: sample.token, answers })}\n`,
  );
  await program.stop('SIGTERM');

  const brotli = { params: { [constants.BROTLI_PARAM_QUALITY]: 10, [constants.BROTLI_PARAM_LGWIN]: 24 } } as object;
  const cwd = join(installation.home, '.crowsnest');
  await create(
    { file: join(folder, 'data.tar.br'), cwd, brotli, portable: true, filter: (path) => !/\/LOG(\.old)?$/.test(path) },
    ['format', 'events', 'dynamodb', 'postgres'],
  );
  for (const secret of SIGNING_PRODUCERS) rmSync(join(cwd, `${secret}-webhook-secret`), { force: true });
  const { code, stderr } = await installation.run(['backup', join(folder, 'archive.ndjson.gz')]);
  if (code !== 0) throw new Error(stderr);
}
