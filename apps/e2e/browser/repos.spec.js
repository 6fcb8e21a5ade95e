import {
  button,
  choose,
  expect,
  fill,
  link,
  createTestUser,
  createRepo,
  open,
  panel,
  submitDialog,
  test,
} from './fixtures.js';

test('a repository is made, starred and forked, and its issues and pull requests are worked', async ({ page, api }) => {
  await open(page, api, '/repos');
  await submitDialog(page, button(page, 'New repository'), { Name: 'notes' }, 'Create');
  await button(page, 'Star 0').click();
  await expect(button(page, 'Starred 1')).toBeVisible();

  await link(page, 'New issue').click();
  await fill(page, { Title: 'A typo', Description: 'In **step 3**' });
  await page.getByRole('tab', { name: 'Preview' }).click();
  await expect(page.getByRole('tabpanel').locator('strong')).toHaveText('step 3');
  await button(page, 'Create').click();
  await submitDialog(page, button(page, 'Edit the title'), { Title: 'Two typos' }, 'Save');
  await button(page, 'Edit').click();
  await fill(page, { Text: 'In steps 3 and 4' });
  await button(page, 'Save').click();
  await expect(page.getByRole('article').getByRole('paragraph')).toHaveText('In steps 3 and 4');
  await choose(page, button(page, 'Change the assignees'), 'admin');
  await expect(panel(page, 'Assignees')).toContainText('admin');
  await choose(page, button(page, 'Change the labels'), 'New label…');
  await fill(page, { Name: 'docs' });
  await button(page, 'Create').click();
  await expect(panel(page, 'Labels')).toContainText('docs');
  await button(page.getByRole('main'), 'Close').click();
  await expect(button(page, 'Reopen')).toBeVisible();

  await link(page, 'Issues').click();
  await expect(page.getByText('No issue matches')).toBeVisible();
  await page.getByRole('radio', { name: 'Closed' }).click();
  await page.getByLabel('Label').selectOption('docs');
  await expect(link(page, 'Two typos')).toBeVisible();

  await link(page, 'Pull requests').click();
  await link(page, 'New pull request').click();
  await fill(page, { Title: 'Mend the typos', 'From the branch': 'typos' });
  await button(page, 'Create').click();
  await button(page, 'Merge').click();
  await expect(page.getByText('Merged', { exact: true })).toBeVisible();

  await api.post('/api/v3/admin/organizations', { login: 'acme', admin: 'admin' });
  await button(page, 'Fork 0').click();
  await page.getByLabel('Owner').selectOption('acme');
  await button(page, 'Fork').click();
  await expect(page).toHaveURL(/repos\/acme\/notes$/);
  await expect(page.getByText('Forked from admin/notes')).toBeVisible();
});

test('every html_url opens its page', async ({ page, api }) => {
  const mona = await createTestUser(api);
  const repo = await createRepo(mona);
  const issue = (await mona.issues.create({ ...repo, title: 'An issue' })).data;
  const pull = (await mona.pulls.create({ ...repo, title: 'A pull', head: 'topic', base: 'main' })).data;
  const comment = async (issue_number) =>
    (await mona.issues.createComment({ ...repo, issue_number, body: `On ${issue_number}` })).data;
  const onLine = { ...repo, pull_number: 2, body: 'On a line', path: 'a.ts', line: 3, commit_id: pull.head.sha };
  const pages = [
    [issue.user, 'h1', mona.login],
    [pull.base.repo, 'h1', repo.repo],
    [issue, 'h2.thread-title', 'An issue'],
    [pull, 'h2.thread-title', 'A pull'],
    [await comment(1), '[data-linked]', 'On 1'],
    [await comment(2), '[data-linked]', 'On 2'],
    [(await mona.pulls.createReviewComment(onLine)).data, '[data-linked]', 'On a line'],
  ];
  for (const [{ html_url }, selector, text] of pages) {
    await page.goto('about:blank');
    await page.goto(html_url);
    await expect(page.locator(selector)).toContainText(text);
  }
});
