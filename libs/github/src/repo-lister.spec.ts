import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { RepoLister } from './repo-lister';

describe('the list of repositories', () => {
  it.each([
    [100, false],
    [101, true],
  ])('of %i pages is cut short: %s', async (pageCount, isCutShort) => {
    let page = 0;
    const get = async () => ({ body: [], links: { next: ++page < pageCount ? `/repos?page=${page + 1}` : undefined } });
    const lister = new RepoLister({ get, hasToken: true }, 'acme/*', z.object({}));
    await lister.read();
    expect([page, lister.isCutShort]).toEqual([100, isCutShort]);
  });
});
