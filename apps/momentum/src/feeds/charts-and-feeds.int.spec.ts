import { Cleanup } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { SaxesParser } from 'saxes';
import { MomentumFixture } from '../testing/momentum-fixture';

const HOSTILE = `</title><script>alert("&")</script>]]>`;

const cleanup = new Cleanup();
let fixture, github, me;
beforeAll(async () => void ({ github } = fixture = await MomentumFixture.start(cleanup)));
beforeEach(async () => void (me = await fixture.createRadarOwner('admin')));
afterEach(() => me.api.send('DELETE', me.radar));
afterAll(() => cleanup.run());

/** Fetches without a token. The parser throws unless the body is well-formed XML. */
async function fetchXml(url, query = '') {
  const response = await fetch(me.api.url + new URL(url).pathname + query);
  const [text, elements, open] = [await response.text(), [], []];
  if (!response.ok) return { status: response.status };
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) =>
    elements.push((open[open.length] = { name, ...attributes, text: '' })),
  );
  parser.on('text', (part) => open.length > 0 && (open.at(-1).text += part));
  parser.on('closetag', () => open.pop());
  parser.write(text).close();
  const all = (name) => elements.filter((element) => element.name === name);
  return {
    status: 200,
    type: response.headers.get('content-type'),
    text,
    all,
    texts: (name) => all(name).map((element) => element.text.trim()),
  };
}

describe('a chart', () => {
  const create = (...repos) => me.api.post('/api/v1/charts', { repos });

  it('shows several repositories without a token, light or dark, and keeps them synced until it is revoked', async () => {
    const old = github.addRepo({
      stars: 131_200,
      createdAt: '2023-01-01T00:00:00Z',
      history: fixture.history(Array(1_500).fill(2)),
    });
    const young = github.addRepo({
      stars: 40,
      createdAt: `${fixture.date(-9)}T00:00:00Z`,
      history: fixture.history(Array(10).fill(4)),
    });
    const { id, url } = (await create(old.name, `https://github.com/${young.name}`)).body;
    await fixture.backfill();
    young.stars = 44;
    await fixture.syncNextDay();

    const light = await fetchXml(url);
    expect(light.type).toBe('image/svg+xml; charset=utf-8');
    expect(light.texts('text')).toEqual(expect.arrayContaining([old.name, young.name, '2024', '0', '140,000']));
    expect(light.texts('tspan')).toEqual([`131,200 on ${fixture.date()}`, `44 on ${fixture.date()}`]);
    const starts = ({ all }) => all('polyline').map(({ points }) => parseFloat(points));
    expect(starts(light)[1] - starts(light)[0]).toBeGreaterThan(600);

    const dark = await fetchXml(url, '?theme=dark&scale=log&align=age&cache=1');
    expect([light, dark].map(({ all }) => all('rect')[0].fill)).toEqual(['#ffffff', '#0d1117']);
    expect(dark.texts('text')).toEqual(expect.arrayContaining(['10', '100', '100,000', '2 years']));
    expect(Math.abs(starts(dark)[1] - starts(dark)[0])).toBeLessThan(5);

    const labels = (await fetchXml((await create(old.id)).body.url, '?days=30'))
      .texts('text')
      .filter((text) => /^131/.test(text));
    expect([labels.length > 3, new Set(labels).size]).toEqual([true, labels.length]);

    expect(JSON.stringify(await fixture.query('SELECT * FROM star_charts'))).not.toContain(url.slice(-36, -4));
    await me.api.send('DELETE', `/api/v1/charts/${id}`);
    expect((await fetchXml(url)).status).toBe(401);
  });

  it('never has a private repository, not even for an admin or from an import', async () => {
    const secret = github.addRepo({ isPrivate: true });
    await fixture.importCounts(secret.name, [5, 6]);
    const [{ githubRepoId: importedId }] = await me.api.all(`/api/v1/repositories?repo=${secret.name}`);
    for (const repo of [secret.name, secret.id, importedId]) expect((await create(repo)).status).toBe(404);

    const [turned, vanished] = [github.addRepo(), github.addRepo()];
    const { url } = (await create(turned.id, vanished.id)).body;
    turned.isPrivate = true;
    vanished.failure = 404;
    await fixture.syncNextDay();
    const { text } = await fetchXml(url);
    expect([text.includes('acme/'), text]).toEqual([false, expect.stringContaining('No public repository to show')]);
  });

  it('is limited in number', async () => {
    const { id } = github.addRepo();
    const statuses = await Promise.all(Array.from({ length: 11 }, async () => (await create(id)).status));
    expect(statuses.sort()).toEqual([...Array(10).fill(201), 422]);
  });
});

describe('a feed', () => {
  const createFeed = async () => (await me.api.post(`${me.radar}/feed`)).body.url;
  const release = (id, tag, fields) => ({ id, tag, publishedAt: fixture.clock.now().toISOString(), ...fields });

  it('has the signals and releases of public repositories as text, under ids that last', async () => {
    const repo = github.addRepo({ releases: [release(1, 'v0.1', { publishedAt: '2020-01-01T00:00:00Z' })] });
    const secret = github.addRepo({ isPrivate: true });
    for (const { id } of [repo, secret]) await me.track(id);
    await me.api.send('PATCH', me.radar, { name: HOSTILE });
    const url = await createFeed();
    for (const each of [repo, secret]) {
      each.releases.unshift(release(2, 'v1&<2>', { name: HOSTILE, body: `\u001b\uffff${HOSTILE}` }));
      each.stars += 60;
    }
    await fixture.syncNextDay();

    const feed = await fetchXml(url);
    expect(feed.type).toBe('application/atom+xml; charset=utf-8');
    expect(feed.texts('title')).toEqual([
      HOSTILE,
      `${repo.name} is off to a fast start`,
      `${repo.name} released v1&<2>`,
    ]);
    expect(feed.texts('content')).toEqual([
      `+60 stars in a day, to 1,060. It released v1&<2> on ${fixture.date(-1)}.`,
      `${HOSTILE}\n\n${HOSTILE}`,
    ]);
    expect(feed.all('link').at(-1).href).toMatch(/\/releases\/tag\/v1%26%3C2%3E$/);

    repo.releases[0] = release(3, 'v1&<2>');
    await fixture.syncNextDay();
    expect((await fetchXml(url)).texts('id')).toEqual(feed.texts('id'));
    repo.isPrivate = true;
    await fixture.syncNextDay();
    expect((await fetchXml(url)).all('entry')).toEqual([]);
  });

  it("follows the radar's level of releases", async () => {
    const repo = github.addRepo();
    await me.track(repo.id);
    const url = await createFeed();
    repo.releases = ['v2.0.0', 'v1.1.0', 'v1.0.1', 'nightly'].map((tag, index) => release(index + 1, tag));
    await fixture.syncNextDay();
    const counts = [];
    for (const releaseLevel of ['all', 'minor', 'major']) {
      await me.api.send('PATCH', me.radar, { releaseLevel });
      counts.push((await fetchXml(url)).all('entry').length);
    }
    expect(counts).toEqual([4, 2, 1]);
  });

  it('ends when its key is replaced or revoked', async () => {
    const [first, second] = [await createFeed(), await createFeed()];
    expect([
      (await fetchXml(first)).status,
      (await fetchXml(second)).status,
      (await me.api.get(me.radar)).body.hasFeed,
    ]).toEqual([401, 200, true]);
    await me.api.send('DELETE', `${me.radar}/feed`);
    expect((await fetchXml(second)).status).toBe(401);
  });
});
