import { button, choose, eventually, expect, fill, link, open, seriousViolations, signIn, test } from './fixtures.js';

const account = (page, login) => button(page, `Account: ${login}`);

test('the link that `up` prints signs in once', async ({ page, installation, expectedErrors }) => {
  const { program, api } = await installation.up();
  const printed = await eventually(() => /\S+\/sign-in#\S+/.exec(program.stdout)[0]);
  await page.goto(printed);
  await expect(page).toHaveURL(`${api.url}/start`);

  const [{ name, value }] = await page.context().cookies();
  await choose(page, account(page, 'admin'), 'Sign out');
  await expect(page.getByLabel('Token')).toBeVisible();
  expect((await api.as(undefined).get('/api/v1/me', { cookie: `${name}=${value}` })).status).toBe(401);

  expectedErrors.push(/401/);
  await page.goto(printed);
  await expect(page.getByRole('alert')).toContainText('This link has been used');
});

test('a token signs in at the page that was asked for', async ({ page, installation, expectedErrors }) => {
  const { api } = await installation.up();
  const mona = await api.createUser('mona');
  await page.goto(`${api.url}/settings/users`);
  expectedErrors.push(/401.*auth\/session/);
  await fill(page, { Token: 'a guess' });
  await button(page, 'Sign in').click();
  await expect(page.getByLabel('Token')).toHaveAccessibleDescription(/is wrong/);
  expect(await seriousViolations(page)).toEqual([]);

  await fill(page, { Token: ` ${mona.token} ` });
  await button(page, 'Sign in').click();
  await expect(page.getByText('This page is for admins')).toBeVisible();
});

test('GitHub signs in where it is set up', async ({ page, installation, github }) => {
  github.visitor = github.addUser({ login: 'octocat' });
  const { api } = await installation.up({
    CROWSNEST_GITHUB_CLIENT_ID: github.app.id,
    CROWSNEST_GITHUB_CLIENT_SECRET: github.app.secret,
    CROWSNEST_GITHUB_ALLOW: 'octocat',
  });
  await page.goto(api.url);
  await link(page, 'Sign in with GitHub').click();
  await expect(account(page, 'octocat')).toBeVisible();
});

test('an open page signs out when its token is revoked', async ({ page, api, expectedErrors }) => {
  const mona = await api.createUser('mona');
  await signIn(page, mona);
  await open(page, api, '/health');
  expectedErrors.push(/401/);
  await api.send('DELETE', `/api/v1/tokens/${(await mona.all('/api/v1/tokens'))[0].id}`);
  await expect(page.getByLabel('Token')).toBeVisible();
});
