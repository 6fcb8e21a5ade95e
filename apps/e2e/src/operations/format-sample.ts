import { SIGNING_PRODUCERS } from '@crowsnest/contracts';
import { randomSecret, type Environment } from '@crowsnest/settings';
import { FakeGitlab, NO_GITHUB, startMailbox, type Cleanup } from '@crowsnest/testing';
import { DAY_MS } from '@crowsnest/utils';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { constants } from 'node:zlib';
import { create } from 'tar';
import { install, publishBadRecords, startFakeServers } from '../route-access/test-environment';
import type { SampleRequests } from './full-sample/context';
import { fillFullSample } from './full-sample/fill';
import { fillLastQuarter, fillLastWeek, LAST_QUARTER_DAYS, LAST_WEEK_DAYS } from './full-sample/past';
import { recordResponses } from './full-sample/responses';
import { APP_OWNER } from './full-sample/watches';
import { fillSample, readSampleResponses, SAMPLE_SETTINGS } from './sample-data';

export const FORMATS_FOLDER = resolve('apps/e2e/formats');

/** Stored things expire, so a sample is opened at the time at which it was made. */
function getFixedClockEnvironment(instant: string): Environment {
  return {
    NODE_OPTIONS: `--import=${pathToFileURL(join(FORMATS_FOLDER, 'set-clock.js')).href}`,
    CLOCK_SET_TO: instant,
  };
}

/** Also blocks connections to other servers, because another program may now own a port that the data set names. */
export function getReplayEnvironment(madeAt: string): Environment {
  const clock = getFixedClockEnvironment(madeAt);
  const restrictNetwork = pathToFileURL(resolve('tools/schema/restrict-network.js')).href;
  return { ...clock, NODE_OPTIONS: `${clock.NODE_OPTIONS} --import=${restrictNetwork}` };
}

/** Uses the built product to create a data folder and an archive, and saves its API responses. */
export async function writeFormatSample(name: string, cleanup: Cleanup): Promise<void> {
  const folder = join(FORMATS_FOLDER, name);
  if (existsSync(folder)) throw new Error(`The data set ${name} exists, and must not be rewritten.`);
  const servers = await startFakeServers(cleanup);
  const fakes = {
    ...servers,
    githubApp: servers.github.registerApp(cleanup),
    gitlab: await FakeGitlab.start(cleanup),
    mailbox: await startMailbox(cleanup),
  };
  // The data set is opened with these settings, which name no server that exists.
  const settings = {
    CROWSNEST_ENCRYPTION_KEY: randomSecret(),
    CROWSNEST_SMTP_URL: `smtp://${new URL(NO_GITHUB).host}`,
    CROWSNEST_MAIL_FROM: 'crowsnest@acme.example',
    GITLAB_URL: NO_GITHUB,
  };
  const installation = await install(cleanup, fakes, {
    ...SAMPLE_SETTINGS,
    ...settings,
    ...fakes.githubApp.settings,
    GITHUB_TOKEN: fakes.github.token,
    CROWSNEST_GITHUB_APP_ALLOWED_OWNERS: APP_OWNER,
    GITLAB_URL: fakes.gitlab.url,
    GITLAB_TOKEN: fakes.gitlab.token,
    CROWSNEST_SMTP_URL: `smtp://127.0.0.1:${fakes.mailbox.port}`,
    CROWSNEST_TEAM_ONLY_EDITS: 'false',
  });

  const requests: SampleRequests = [];
  for (const [daysAgo, fill] of [
    [LAST_QUARTER_DAYS, fillLastQuarter],
    [LAST_WEEK_DAYS, fillLastWeek],
  ] as const) {
    const then = new Date(Date.now() - daysAgo * DAY_MS);
    const earlier = await installation.up(getFixedClockEnvironment(then.toISOString()));
    requests.push(...(await fill(earlier.api, fakes, then)));
    await earlier.program.stop('SIGTERM');
  }
  // The dead letters of the first start have expired by now.
  await publishBadRecords(installation);
  const { api, program } = await installation.up();
  const sample = await fillSample(api, fakes.github, new Date());
  requests.push(...(await fillFullSample(api, fakes, cleanup)));
  const answers = await readSampleResponses(api, sample);
  const responses = await recordResponses(
    api,
    requests.map((request) => (typeof request === 'string' ? { path: request } : request)),
  );
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'answers.json'),
    `${JSON.stringify({ madeAt: new Date().toISOString(), settings, token: sample.token, answers, responses })}\n`,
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
