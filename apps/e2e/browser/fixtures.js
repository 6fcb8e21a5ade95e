import axe from 'axe-core';
import { test as base, expect } from '@playwright/test';
import { Cleanup, FakeGithub, Installation } from '../../../dist/apps/e2e/harness.mjs';

export * from '../../../dist/apps/e2e/harness.mjs';
export { expect };

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  cleanup: async ({}, use) => {
    const cleanup = new Cleanup();
    await use(cleanup);
    await cleanup.run();
  },
  github: async ({ cleanup }, use) => use(await FakeGithub.start(cleanup)),
  installation: ({ cleanup, github }, use) =>
    use(new Installation(cleanup, { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token })),
  /** A fresh `crowsnest up`, as its admin. The page is signed in too. */
  api: async ({ installation, page }, use) => {
    const { api } = await installation.up();
    await signIn(page, api);
    await use(api);
  },
  /** A test adds what it causes on purpose, such as a refusal, which a browser logs as an error. */
  // eslint-disable-next-line no-empty-pattern
  expectedErrors: ({}, use) => use([]),
  // It needs `cleanup` so that it closes before the server does.
  page: async ({ page, expectedErrors, cleanup }, use) => {
    const errors = [];
    page.on(
      'console',
      (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`),
    );
    page.on('pageerror', (error) => errors.push(String(error)));
    page.on('dialog', (dialog) => errors.push(`A script ran: ${dialog.message()}`) && dialog.dismiss());
    page.on(
      'request',
      (request) => new URL(request.url()).hostname === '127.0.0.1' || errors.push(`Loaded ${request.url()}`),
    );
    cleanup.add(() => page.close());
    await use(page);
    expect(errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)))).toEqual([]);
  },
});

export async function signIn(page, { url, token }) {
  // Signing in ends the earlier session, so a request of a page that is still open could get a 401.
  await page.goto('about:blank');
  expect((await page.request.post(`${url}/auth/session`, { data: { token } })).ok()).toBe(true);
}

/** Returns once the page is connected to the ticket stream. */
export async function open(page, { url }, path) {
  await page.goto(url + path);
  await expect(page.locator('main')).toHaveAttribute('data-connection', 'live');
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const link = (scope, name) => scope.getByRole('link', { name, exact: true });
export const panel = (page, name) => page.getByRole('region', { name, exact: true });
export const row = (scope, text) => scope.getByRole('row').filter({ hasText: text });

export async function choose(page, trigger, item) {
  await trigger.click();
  const named = (role) => page.getByRole(role, { name: item, exact: true });
  await named('menuitem').or(named('menuitemcheckbox')).click();
}

export async function fill(scope, fields) {
  for (const [label, text] of Object.entries(fields)) await scope.getByLabel(label, { exact: true }).fill(text);
}

/** Opens a dialog, fills it in, and sends it. */
export async function submitDialog(page, trigger, fields, verb) {
  await trigger.click();
  await fill(page.getByRole('dialog'), fields);
  await button(page.getByRole('dialog'), verb).click();
}

export async function seriousViolations(page) {
  // The page's policy allows no script element of ours.
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}

export const ticketLinks = (page) => page.getByRole('list', { name: 'Tickets', exact: true }).getByRole('link');

/** Reports a failure of each repository in turn, and returns the last one's ticket. */
export async function fail(api, ...repos) {
  let ticket;
  for (const repo of repos) {
    await api.report({ repo, status: 'failure', workflowName: 'CI' });
    ticket = await api.waitForTicket(repo);
  }
  return ticket;
}

/** Keeps the page's matching requests from reaching the server until the returned function is called. */
export async function holdRequests(page, method, url) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(url, async (route) => {
    if (route.request().method() === method) await released;
    await route.continue();
  });
  return release;
}

/** Creates `admin/notes` with one issue, and returns that issue's path. */
export async function createIssue(api, fields = {}) {
  await api.post('/api/v3/user/repos', { name: 'notes' });
  await api.post('/api/v3/repos/admin/notes/issues', { title: 'A typo', ...fields });
  return '/repos/admin/notes/issues/1';
}
