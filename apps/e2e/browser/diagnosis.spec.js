import { buildJunitReport, button, expect, link, open, panel, row, submitDialog, test } from './fixtures.js';

const ERROR = 'src/cart.c:4:1: error: unknown type <img src=x onerror=alert(1)>';
const RUN = 'repo=acme/api&runId=7&job=build';

test('a ticket shows why it failed as soon as its log arrives, folded and as text', async ({ page, api }) => {
  await api.report({
    repo: 'acme/api',
    status: 'failure',
    runId: 7,
    runUrl: 'https://ci.example/7',
    message: 'It failed',
  });
  await api.waitForTicket('acme/api');
  await open(page, api, '/');
  await api.post(
    `/api/v1/test-reports?${RUN}&commit=abc123`,
    buildJunitReport({ totals: '3 is not 4', taxes: 'flaky' }),
  );
  await api.post(
    `/api/v1/logs?${RUN}`,
    [ERROR, ...Array.from({ length: 25 }, (_, index) => `note ${index}`)].join('\n'),
  );
  await expect(page.getByRole('list', { name: 'Tickets' })).toContainText(ERROR);

  await link(page, 'acme/api').click();
  const why = panel(page, 'Why it failed');
  const lines = why.getByRole('list', { name: 'Lines of the log' }).getByRole('listitem');
  await expect(why.locator('mark')).toHaveText(ERROR);
  await expect(link(why, 'Job build')).toHaveAttribute('href', 'https://ci.example/7');
  await expect(lines).toHaveCount(12);
  await button(why, 'Show all 26 lines').click();
  await expect(lines).toHaveCount(26);
  await why.getByText('Cart.totals').click();
  await expect(why.getByText('3 is not 4')).toBeVisible();
  await expect(why).toContainText('Began to fail just now, at abc123');

  await open(page, api, '/health');
  await expect(row(panel(page, 'Flakiest tests'), 'Cart.taxes')).toContainText('acme/api · build');
});

test('a ticket shows why each workflow is red, and not the error of one that has passed', async ({ page, api }) => {
  for (const [runId, workflowName] of ['Deploy', 'Lint'].entries()) {
    await api.post(`/api/v1/logs?repo=acme/api&runId=${runId}`, `note ${runId}\nerror: ${workflowName} went wrong`);
    await api.report({ repo: 'acme/api', status: 'failure', runId, workflowName });
  }
  await open(page, api, `/tickets/${(await api.waitForTicket('acme/api')).id}`);
  await expect(panel(page, 'Why it failed')).toContainText('Lint went wrong');
  await panel(page, 'Workflows').getByText('Deploy went wrong').click();
  await expect(panel(page, 'Workflows')).toContainText('note 0');

  await api.report({ repo: 'acme/api', status: 'success', runId: 2, workflowName: 'Lint' });
  await expect(panel(page, 'Why it failed')).toContainText('Deploy went wrong');
  await open(page, api, '/');
  await expect(page.getByRole('list', { name: 'Tickets' })).toContainText('Deploy went wrong');
});

test('a ticket says why it has no diagnosis', async ({ page, api }) => {
  await api.post(`/api/v1/logs?${RUN}`, '');
  await api.report({ repo: 'acme/api', status: 'failure', runId: 7 });
  await open(page, api, `/tickets/${(await api.waitForTicket('acme/api')).id}`);
  await expect(panel(page, 'Why it failed')).toContainText('The log is empty.');
});

test('an admin adds a log rule, and is told what is wrong with a pattern', async ({ page, api, expectedErrors }) => {
  expectedErrors.push(/400/);
  await open(page, api, '/settings/log-rules');
  await submitDialog(page, button(page, 'New log rule'), { Title: 'Licenses', Pattern: 'no (free seat' }, 'Save');
  await expect(page.getByRole('dialog')).toContainText('not a valid RE2 expression');
  await page.getByLabel('Pattern', { exact: true }).fill('no free seat');
  await button(page.getByRole('dialog'), 'Save').click();
  await expect(row(page, 'Licenses')).toContainText('Infrastructure');
  expect((await api.post(`/api/v1/logs?${RUN}`, 'no free seat')).body.headline).toBe('Licenses: no free seat');
});
