import { Cleanup, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';

const cleanup = new Cleanup();
let fixture, github, app, admin, member;
beforeAll(async () => {
  ({ github } = fixture = await MomentumFixture.start(cleanup, (fake) => (app = fake.registerApp(cleanup)).settings));
  app.install(app.owner);
  [admin, member] = [await fixture.createRadarOwner('admin'), await fixture.createRadarOwner()];
});
afterAll(() => cleanup.run());

function addInstalledRepo(fields) {
  const owner = uniqueName('org');
  fixture.clock.advance({ minutes: 1 });
  return [github.addRepo({ name: `${owner}/api`, ...fields }), app.install(owner)];
}
const getStars = async ({ api }, { id }) => {
  const { status, body } = await api.get(`/api/v1/repositories/${id}`);
  return status === 200 ? body.currentStars : status;
};
const readSyncedStars = async (...repos) => {
  const rows = await fixture.query('SELECT full_name, current_stars, sync_state FROM repositories');
  return repos
    .map(({ name }) => rows.find((row) => row.full_name === name))
    .map((row) => `${row.sync_state} ${row.current_stars}`);
};

describe('momentum with a GitHub App and no token', () => {
  it("syncs each repository with its installation, and a public one elsewhere with the App's owner's", async () => {
    const [[first], [second, limited]] = [addInstalledRepo({ isPrivate: true }), addInstalledRepo({ isPrivate: true })];
    const repos = [first, second, github.addRepo({ name: 'elsewhere/public' })];
    for (const { name } of repos) expect((await admin.track(name)).status).toBe(201);
    await fixture.sync();
    expect(await readSyncedStars(...repos)).toEqual(Array(3).fill('synced 1000'));

    for (const repo of repos) repo.stars = 1_010;
    limited.isSpent = true;
    github.calls.length = 0;
    await fixture.syncNextDay();
    expect(await readSyncedStars(...repos)).toEqual(['synced 1010', 'failed 1000', 'synced 1010']);
    expect(github.calls.filter((call) => call === '200 /graphql')).toHaveLength(3);
  });

  it('shows a private repository only to admins', async () => {
    const [[secret], [closing]] = [addInstalledRepo({ isPrivate: true }), addInstalledRepo()];
    expect([(await admin.track(secret.name)).status, (await member.track(closing.name)).status]).toEqual([201, 201]);
    expect((await member.track(secret.name)).body.detail).toMatch(/is not on GitHub, or is private/);
    expect([await getStars(admin, secret), await getStars(member, secret), await getStars(member, closing)]).toEqual([
      1_000, 404, 1_000,
    ]);

    closing.isPrivate = true;
    await fixture.syncNextDay();
    expect(await getStars(member, closing)).toBe(404);
  });
});
