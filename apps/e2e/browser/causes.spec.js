import {
  button,
  causeOutage,
  choose,
  expect,
  link,
  open,
  panel,
  row,
  seriousViolations,
  submitDialog,
  test,
} from './fixtures.js';

const list = (page, name) => page.getByRole('list', { name, exact: true });
const TITLE = 'mirror.acme.example cannot be reached';

test('the tickets page folds a cause, so that the other failures stand out', async ({ page, api }) => {
  await open(page, api, '/');
  await api.send('PUT', '/api/v1/policy?repo=shop/old', { priority: 'critical' });
  await api.report({ repo: 'shop/old', status: 'failure', source: 'jenkins' });
  await api.waitForTicket('shop/old');
  await api.report({ repo: 'shop/new', status: 'failure' });
  await causeOutage(api, 'acme', 25);
  await open(page, api, '/');
  await expect(list(page, 'Open causes')).toContainText('25 repositories cannot reach mirror.acme.example since');
  await expect(list(page, 'Tickets').getByRole('link')).toHaveText(['shop/new', 'shop/old']);

  await button(page, `Tickets of ${TITLE}`).click();
  await expect(list(page, 'Open causes')).toContainText('20 of 25 tickets');
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByLabel('Order').selectOption('priority');
  await expect(list(page, 'Tickets').getByRole('listitem').first()).toContainText('Critical priority');

  await page.getByLabel('Cause', { exact: true }).selectOption({ label: TITLE });
  await expect(list(page, 'Tickets').getByRole('listitem')).toHaveCount(25);
  await expect(page.getByLabel('CI system').getByRole('option')).toHaveText(['Any CI', 'custom', 'jenkins']);
});

test('people work on a cause from its page', async ({ page, api }) => {
  await causeOutage(api, 'acme');
  await api.report({ repo: 'acme/silent', status: 'failure' });
  await open(page, api, `/tickets/${(await api.waitForTicket('acme/repo-1')).id}`);
  await page.getByRole('link', { name: /3 repositories cannot reach/ }).click();
  await expect(panel(page, 'First failure').locator('mark')).toContainText('Could not resolve host');

  await submitDialog(page, button(page, 'Edit'), { Title: 'The <b>mirror</b>', Note: 'Being restored' }, 'Save');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('The <b>mirror</b>');
  await expect(panel(page, 'Note')).toContainText('Being restored');
  await choose(page, button(page, 'Assign'), 'admin');
  await expect(page.getByText('Assigned to admin')).toBeVisible();

  await submitDialog(page, button(page, 'Put a ticket in'), { Repository: 'acme/silent' }, 'Put it in');
  await button(page, 'Take out acme/repo-2').click();
  await expect(panel(page, 'Repositories').getByRole('link')).toHaveText(['acme/repo-1', 'acme/repo-3', 'acme/silent']);

  await choose(page, button(page, 'Snooze all'), 'For an hour');
  await expect(row(page, 'acme/silent')).toContainText('Snoozed');
  await submitDialog(page, button(page, 'Resolve all'), {}, 'Resolve');
  await expect(row(page, 'acme/repo-1')).toContainText('Resolved without a passing run');
  await link(page, '← Causes').click();
  await expect(row(page, 'The <b>mirror</b>')).toContainText('3 resolved without a passing run');
});

test('a re-run asks first, and shows each result', async ({ page, api, github, expectedErrors }) => {
  expectedErrors.push(/403/);
  const repos = [1, 2, 3].map((number) => github.addRepo({ name: `acme/repo-${number}`, isReadOnly: number === 2 }));
  for (const repo of repos) github.addRun(repo, 'failure', { id: 1 });
  const { id } = await causeOutage(api, 'acme', 3, 'github-actions');
  await open(page, api, `/causes/${id}`);
  await button(page, 'Re-run').click();
  await expect(page.getByRole('dialog')).toContainText('The policy does not allow re-runs');
  await page.keyboard.press('Escape');

  await api.send('PUT', '/api/v1/policy', { allowReruns: true });
  await expect.poll(async () => (await api.post(`/api/v1/causes/${id}/reruns`, { confirm: false })).status).toBe(202);
  await button(page, 'Re-run').click();
  await expect(button(page, 'Re-run 3 runs')).toBeVisible();
  expect(repos.map(({ runs }) => runs[0].attempts.length)).toEqual([1, 1, 1]);
  await button(page, 'Re-run 3 runs').click();
  const results = panel(page, 'Re-runs').getByRole('row');
  await expect(results).toContainText([/Started/, /Refused.*write access to Actions/, /Started/]);
});
