import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Cleanup, createTempFolder, eventually, FakeGithub, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
let api, github, run;
beforeAll(async () => {
  github = await FakeGithub.start(cleanup);
  const installation = new Installation(cleanup, { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token });
  ({ api } = await installation.up());
  run = (...args) => installation.run(args, { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: installation.adminToken });
});
afterAll(() => cleanup.run());

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

describe('crowsnest radar', () => {
  it('creates, fills, shows, changes and deletes a radar', async () => {
    for (const gain of [10, 20])
      github.addRepo({ name: `acme/gains-${gain}`, topics: ['llm'], history: { [daysAgo(2)]: gain } });
    github.addRepo({ name: 'other/mine' });
    expect((await run('radar', 'create', 'Models', '--topic', 'llm', '--max-age', '99y')).stdout).toContain(
      'It fills itself from the search topic:llm age:<99y',
    );
    await eventually(async () => expect((await api.all('/api/v1/radars'))[0].repoCount).toBe(2));
    expect((await run('radar', 'add', 'models', 'https://github.com/other/mine')).stdout).toContain('Added other/mine');
    await run('radar', 'remove', 'Models', 'ACME/gains-10');

    const { stdout } = await run('radar', 'show', 'Models');
    expect(stdout).toMatch(
      /\nacme\/gains-20 +1,000 +\+20 +▁+█+ .*\+20 stars \(\+2.0%\) in 7 days.*\nother\/mine .* Pinned\n/,
    );
    expect(stdout).toContain('Hidden: acme/gains-10');

    const twin = await run('radar', 'create', 'models', '--json');
    expect(twin.stderr).toBe('Warning: You have another radar named models. Rename one to tell them apart.\n');
    expect((await run('radar', 'delete', 'models')).stderr).toContain(
      'You have 2 radars named models. Give the id of one',
    );
    await run('radar', 'delete', JSON.parse(twin.stdout).id);
    expect(JSON.parse((await run('radar', 'list', '--json')).stdout)).toMatchObject([{ name: 'Models', repoCount: 2 }]);
  });
});

describe('crowsnest stars and chart', () => {
  it('import the file of one repository, show the age of its gain, and embed it', async () => {
    const file = join(createTempFolder(cleanup), 'stars.csv');
    await writeFile(file, `date,day-stars,total-stars\n${daysAgo(67)},0,200\n${daysAgo(60)},400,3000\nTotal,400,\n`);
    expect((await run('stars', 'import', file, '--repo', 'acme/old')).stdout).toMatch(
      /row of totals.*\nacme\/old: http.*\/momentum\/-\d+\n$/,
    );
    expect((await run('stars', 'top')).stdout).toContain(`+2,800 (up to ${daysAgo(60)})`);

    github.addRepo({ name: 'acme/old', stars: 3_100 });
    const url = new URL((await run('chart', 'create', 'acme/old', '--dark')).stdout);
    expect([url.search, await (await fetch(api.url + url.pathname)).text()]).toEqual([
      '?theme=dark',
      expect.stringContaining('3,100 on'),
    ]);
  });
});
