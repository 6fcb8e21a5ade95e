import { button, choose, expect, link, open, panel, row, submitDialog, test } from './fixtures.js';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

test('a radar is made, filled, sorted, renamed and deleted', async ({ page, api, github, expectedErrors }) => {
  const [, , starred] = ['small', 'large', 'liked'].map((name, index) =>
    github.addRepo({ name: `acme/${name}`, stars: [10, 9_000, 500][index] }),
  );
  github.addUser({ login: 'octocat', starred: [starred] });
  await open(page, api, '/radars');
  await submitDialog(page, button(page, 'New radar'), { Name: 'Tools' }, 'Create');
  await expect(page.getByText(/^1 of \d+ radars/)).toBeVisible();

  const field = page.getByLabel('Repository', { exact: true });
  for (const repo of ['acme/small', 'https://github.com/acme/large.git']) {
    await field.fill(repo);
    await field.press('Enter');
    await expect(field).toHaveValue('');
  }
  expectedErrors.push(/400/);
  await field.fill('not a name');
  await field.press('Enter');
  await expect(field).toHaveAttribute('aria-invalid', 'true');
  await expect(field).toHaveValue('not a name');

  await submitDialog(page, button(page, 'From my stars'), { 'GitHub login': 'octocat' }, 'Fetch');
  await button(page, 'Add acme/liked').click();
  await expect(page.locator('main tr', { hasText: 'acme/liked' })).toHaveCount(1);
  await button(page, 'Close').click();
  await button(page, 'Stars').click();
  await expect(row(page, 'acme/')).toContainText(['acme/large', 'acme/liked', 'acme/small']);

  await submitDialog(page, button(page, 'Edit'), { Name: 'Kit' }, 'Save');

  // A read that is already on its way may find the radar gone, but none starts once the page knows.
  expectedErrors.push(/404.*api\/v1\/radars/);
  const asked = [];
  page.on('request', (request) => asked.push(`${request.method()} ${new URL(request.url()).pathname}`));
  page.on('response', (response) => response.request().method() === 'DELETE' && asked.splice(0));
  await submitDialog(page, button(page, 'Delete Kit'), {}, 'Delete');
  await expect(page.getByText('You have no radar yet')).toBeVisible();
  expect(asked).toContain('GET /api/v1/radars');
  expect(asked.filter((request) => request.endsWith('/repos'))).toEqual([]);
});

test('imported history is charted with its gaps, compared and refreshed', async ({ page, api, github }) => {
  const repo = github.addRepo({ name: 'acme/rising', stars: 2_000 });
  github.addRepo({ name: 'acme/other' });
  const { id } = (await api.post('/api/v1/radars', { name: 'Tools' })).body;
  for (const name of ['acme/rising', 'acme/other']) await api.post(`/api/v1/radars/${id}/repos`, { repo: name });

  const lines = [12, 11, 10, 7, 6, 5, 4, 3, 2, 1].map(
    (days) => `${daysAgo(days).slice(0, 10)},acme/rising,${2_000 - 10 * days}`,
  );
  await open(page, api, '/settings/import');
  await page.getByLabel('File').setInputFiles({
    name: 'stars.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from(['date,repo,stars', ...lines].join('\r\n')),
  });
  await button(page, 'Import').click();
  await expect(panel(page, 'Imported')).toContainText('Rows10');
  await link(page, 'See the top movers').click();
  await expect(panel(page, 'Top movers')).toContainText('acme/rising+70');
  await link(panel(page, 'Top movers'), 'acme/rising').click();

  // The line has two gaps.
  await expect(panel(page, 'Stars').locator('.recharts-line-curve')).toHaveAttribute('d', /^M[^M]+M[^M]+$/);
  await choose(page, button(page, 'Compare'), 'acme/other');
  await expect(panel(page, 'Stars').locator('figcaption')).toHaveText('acme/risingacme/other');

  repo.stars = 2_345;
  repo.releases.push({ id: 1, tag: 'v2.0.0', publishedAt: daysAgo(0) });
  await button(page, 'Refresh').click();
  await expect(page.getByText('2,345', { exact: true })).toBeVisible();
  await link(page, 'Activity').click();
  await expect(panel(page, 'Latest')).toContainText('v2.0.0');
});

test('an import shows its progress, and a bad row', async ({ page, api }) => {
  const rows = Array.from(
    { length: 20_000 },
    (_, index) => `${daysAgo(1 + (index % 50))},acme/r${index % 401},${index}`,
  );
  const submit = async (lines) => {
    const buffer = Buffer.from(['date,repo,stars', ...lines].join('\n'));
    await page.getByLabel('File').setInputFiles({ name: 'stars.csv', mimeType: 'text/csv', buffer });
    await button(page, 'Import').click();
  };
  await open(page, api, '/settings/import');
  await submit([...rows, `${daysAgo(1)},acme/bad,many`]);
  await expect(page.getByRole('alert')).toContainText('Line 20002, column stars');

  // A stage can be over before a locator would see it.
  await page.evaluate(() => {
    globalThis.stages = new Set();
    const record = () => globalThis.stages.add(document.querySelector('progress')?.ariaLabel ?? 'none');
    new MutationObserver(record).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  await submit(rows);
  await expect(panel(page, 'Imported')).toContainText('Rows20,000', { timeout: 90_000 });
  expect(await page.evaluate(() => [...globalThis.stages])).toEqual(expect.arrayContaining(['Uploading', 'Storing']));
  await expect(page.getByRole('progressbar')).toHaveCount(0);
});

const historyOf = (days, gain) =>
  Object.fromEntries(Array.from({ length: days }, (_, ago) => [daysAgo(ago).slice(0, 10), gain]));

test('a radar fills itself, its entries are pinned and hidden, and it has a feed', async ({ page, api, github }) => {
  for (const gain of [10, 20, 30]) github.addRepo({ name: `scouted/gains-${gain}`, history: historyOf(6, gain) });
  await open(page, api, '/radars');
  await button(page, 'New radar').click();
  await page.getByLabel('Name', { exact: true }).fill('Scouted');
  await page.getByLabel('Fill it from').selectOption('owner');
  await page.getByLabel('Login or search').fill('scouted');
  await page.getByLabel('Most to choose').fill('2');
  await button(page, 'Create').click();
  await expect(row(page, 'scouted/')).toContainText([/gains-30.*\+180 stars \(\+22%\) in 7 days/, 'gains-20']);

  await button(page, 'Hide scouted/gains-30').click();
  // The table holds still under the pointer.
  await page.mouse.move(0, 0);
  await expect(row(page, 'scouted/')).toContainText(['gains-20', 'gains-10']);
  await button(page, 'Pin scouted/gains-10').click();
  await expect(button(page, 'Pin scouted/gains-10')).toHaveAttribute('aria-pressed', 'true');
  await button(page, 'Unhide scouted/gains-30').click();
  await expect(row(page, 'scouted/')).toHaveCount(3);

  await submitDialog(page, button(page, 'Edit'), { 'Login or search': 'nobody' }, 'Save');
  await expect(page.getByText('GitHub has no user or organization named nobody')).toBeVisible();
  await expect(row(page, 'scouted/')).toHaveCount(3);

  await submitDialog(page, button(page, 'Feed'), {}, 'Create a URL');
  const feed = await fetch(api.url + new URL(await page.locator('.copyable code').textContent()).pathname);
  expect(await feed.text()).toContain('<title type="text">Scouted</title>');
});

test('a lifetime chart has distinct ticks, a log scale and ages, and is embedded', async ({ page, api, github }) => {
  const [old, young] = [800, 200].map((days) =>
    github.addRepo({
      name: `acme/aged-${days}`,
      stars: days === 800 ? 131_200 : 200,
      createdAt: daysAgo(days),
      history: historyOf(days, 1),
    }),
  );
  const { id } = (await api.post('/api/v1/radars', { name: 'Tools' })).body;
  for (const repo of [old, young]) {
    await api.post(`/api/v1/radars/${id}/repos`, { repo: repo.id });
    await expect
      .poll(
        async () =>
          (await api.all(`/api/v1/repositories/${repo.id}/weekly-stars`))[0].recordedAt <
          daysAgo(repo === old ? 790 : 190),
      )
      .toBe(true);
  }
  await open(page, api, `/momentum/${old.id}`);
  const ticks = (axis) => panel(page, 'Stars').locator(`.recharts-${axis}Axis-tick-labels text`);
  await expect(ticks('y').first()).toHaveText(/^131,\d{3}$/);
  const labels = await ticks('y').allTextContents();
  expect(new Set(labels).size).toBe(labels.length);

  await page.getByRole('radio', { name: 'All' }).click();
  await expect(panel(page, 'Stars a week')).toBeVisible();
  await choose(page, button(page, 'Compare'), young.name);
  await page.getByRole('radio', { name: 'Log' }).click();
  await page.getByRole('radio', { name: 'By age' }).click();
  await expect(ticks('y')).toContainText(['10', '100', '1,000']);
  await expect(ticks('x').last()).toHaveText(/^\d+ days$/);

  await submitDialog(page, button(page, 'Embed'), {}, 'Create');
  await expect(page.locator('.copyable code').first()).toHaveText(/\/charts\/\w+\.svg\?scale=log&align=age$/);
  await expect.poll(() => page.getByAltText('The chart').evaluate((image) => image.naturalWidth)).toBe(800);
  await page.goto(`${api.url}/radars`);
  await submitDialog(page, button(page, `Revoke the chart of ${old.name}, ${young.name}`), {}, 'Revoke');
  await expect(panel(page, 'Embedded charts')).toHaveCount(0);
});

test("old and weekly counts show as such, and other people's radars are not offered", async ({ page, api, github }) => {
  const other = await api.createUser('scout', 'member');
  const theirs = github.addRepo({ name: 'acme/theirs', history: historyOf(20, 30) });
  await other.post(`/api/v1/radars/${(await other.post('/api/v1/radars', { name: 'Private' })).body.id}/repos`, {
    repo: theirs.id,
  });
  const weekly = github.addRepo({ name: 'acme/weekly', stars: 1_050 });
  const rows = [28, 21, 14, 7].map((days) => `${daysAgo(days)},acme/weekly,${1_050 - days}`);
  await api.post('/api/v1/star-metrics/import', ['date,repo,stars', ...rows].join('\n'));
  await api.post(`/api/v1/radars/${(await api.post('/api/v1/radars', { name: 'Tools' })).body.id}/repos`, {
    repo: weekly.id,
  });

  await open(page, api, '/settings/import');
  const old = Array.from({ length: 8 }, (_, day) => `${daysAgo(67 - day).slice(0, 10)},400,${1_000 + 400 * day}`);
  const buffer = Buffer.from(['date,day-stars,total-stars', ...old].join('\n'));
  await page.getByLabel('File').setInputFiles({ name: 'stars.csv', mimeType: 'text/csv', buffer });
  await page.getByLabel('Repository').fill('acme/old');
  await button(page, 'Import').click();
  await link(panel(page, 'Imported'), 'acme/old').click();
  await expect(page.locator('.statistics').first()).toContainText(/\+2,800 \(60 d ago\).*an import, up to/);
  await page.getByRole('radio', { name: '30 days' }).click();
  await expect(page.getByText('No star counts in the last 30 days')).toBeVisible();
  await button(page, 'Compare').click();
  await expect(page.getByRole('menuitemcheckbox')).toHaveText(['acme/weekly']);
  await page.keyboard.press('Escape');

  await page.keyboard.press('Control+k');
  await page.keyboard.type('acme/');
  await expect(page.getByRole('option', { name: /acme\/weekly/ })).toBeVisible();
  await expect(page.getByRole('option', { name: /acme\/theirs/ })).toHaveCount(0);
  await page.keyboard.press('Escape');

  await link(page, 'Activity').click();
  await expect(panel(page, 'Top movers').getByRole('listitem')).toHaveText(['acme/weekly+7']);
  await link(page, 'Radars').click();
  await expect(row(page, 'acme/weekly').locator('.recharts-line-curve')).toHaveAttribute('d', /^M[^M]+L[^M]+$/);
});
