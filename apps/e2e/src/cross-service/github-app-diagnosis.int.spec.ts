import { Cleanup, eventually, sendGithubWebhook, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';
import { WEBHOOK_SECRET } from './producer-settings';

const cleanup = new Cleanup();
let fixture, api, github, app;
beforeAll(async () => {
  ({ api, github } = fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'diagnosis'], (fake) => ({
    ...(app = fake.registerApp(cleanup)).settings,
    CROWSNEST_GITHUB_WEBHOOK_SECRET: WEBHOOK_SECRET,
  })));
  await api.send('PUT', '/api/v1/policy?repo=*', { allowReruns: true });
});
afterAll(() => cleanup.run());

const ERROR = "src/cart.ts(41,7): error TS2322: Type 'string' is not assignable to type 'number'.";

/** Installs the App for a new owner, and waits until the log of a failure in its private repository has been read. */
async function failInNewInstallation(fields) {
  const owner = uniqueName('org');
  const [installation, repo] = [
    app.install(owner),
    github.addRepo({ name: `${owner}/api`, isPrivate: true, ...fields }),
  ];
  fixture.clock.advance({ minutes: 1 });
  const log = `##[group]Run npm test\n##[endgroup]\n${ERROR}\n##[error]Process completed with exit code 1.\n`;
  const run = github.addRun(repo, 'failure', { jobs: [{ name: 'test', conclusion: 'failure', step: 'Test', log }] });
  await sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, run));
  await eventually(async () =>
    expect(JSON.stringify(await api.all(`/api/v1/diagnoses?repo=${repo.name}`))).toContain(ERROR),
  );
  return { installation, run, reruns: `/api/v1/tickets/${(await api.waitForTicket(repo.name)).id}/reruns` };
}

async function rerun({ reruns }, status, reason) {
  await eventually(async () => expect((await api.post(reruns, { confirm: true })).status).toBe(202));
  await eventually(async () =>
    expect(await api.all(reruns)).toMatchObject([{ status, reason: reason ? expect.stringMatching(reason) : null }]),
  );
}

describe('with a GitHub App and no token', () => {
  it("a private repository's log is read, though the token expires before the download", async () => {
    app.expireTokensAt = /logs$/;
    await failInNewInstallation();
    expect(github.calls.filter((call) => call.endsWith('/logs')).map((call) => call.slice(0, 3))).toEqual([
      '401',
      '302',
    ]);
  });

  it('a re-run that the App may not start names the permission', async () => {
    await rerun(
      await failInNewInstallation({ isReadOnly: true }),
      'refused',
      /GitHub App must be installed.* write access to Actions/,
    );
  });

  it("a re-run does not wait for another installation's rate limit", async () => {
    const [limited, other] = [await failInNewInstallation(), await failInNewInstallation()];
    limited.installation.isSpent = true;
    await rerun(limited, 'queued', /rate limit/);
    await rerun(other, 'started');
    expect([limited.run.attempts.length, other.run.attempts.length]).toEqual([1, 2]);
  });
});
