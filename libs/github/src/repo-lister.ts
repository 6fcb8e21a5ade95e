import { isSameName, parseInput } from '@crowsnest/contracts';
import * as z from 'zod';
import type { GithubReader, RestResponse } from './client';
import { GithubRequestError, undefinedIfRejected } from './errors';

interface ListPage<Repo> {
  readonly repos: readonly Repo[];
  readonly etag?: string;
  readonly next?: string;
}

const PAGE_SIZE = 100;
const MAX_PAGES = 100;

/** Lists the repositories of one watch target, using ETags after the first time. */
export class RepoLister<Repo> {
  /** The number of pages in the last read that counted against the rate limit. */
  cost = 0;
  /** True if the last read stopped at the limit of repositories. */
  isCutShort = false;
  readonly isOwnerPattern: boolean;
  private firstPage?: string;
  private pages = new Map<string, ListPage<Repo>>();

  constructor(
    private readonly github: GithubReader,
    private readonly target: string,
    private readonly schema: z.ZodType<Repo>,
    /** True if `github` uses the App's installation on the target's owner. */
    private readonly isInstalled = false,
  ) {
    this.isOwnerPattern = target.endsWith('/*');
  }

  async read(): Promise<Repo[]> {
    this.cost = 0;
    if (this.firstPage) return this.readFrom(this.firstPage);
    if (!this.isOwnerPattern) return this.readFrom(`/repos/${this.target}`);
    if (this.isInstalled) return this.readFrom(`/installation/repositories?per_page=${PAGE_SIZE}`);
    const owner = this.target.slice(0, -2);
    try {
      return await this.readFrom(`/orgs/${owner}/repos?type=all&sort=full_name&per_page=${PAGE_SIZE}`);
    } catch (error) {
      if (!(error instanceof GithubRequestError && error.status === 404)) throw error;
    }
    // A user's private repositories are listed only to themselves, and under another route.
    const hasUserToken = this.github.hasToken && !this.github.installation;
    const viewer = hasUserToken ? await undefinedIfRejected(this.github.get('/user')) : undefined;
    const isViewer = isSameName(z.object({ login: z.string() }).safeParse(viewer?.body).data?.login ?? '', owner);
    return this.readFrom(
      `${isViewer ? '/user/repos?affiliation=owner' : `/users/${owner}/repos?type=owner`}&sort=full_name&per_page=${PAGE_SIZE}`,
    );
  }

  private async readFrom(firstPage: string): Promise<Repo[]> {
    const pages = new Map<string, ListPage<Repo>>();
    for (let path: string | undefined = firstPage; path && !pages.has(path) && pages.size < MAX_PAGES;) {
      const known = this.pages.get(path);
      // A full last page keeps its ETag when a repository is added after it, so it is always read again.
      const response: RestResponse = await this.github.get(path, {
        etag: known?.repos.length === PAGE_SIZE && !known.next ? undefined : known?.etag,
      });
      const page: ListPage<Repo> = response.body === undefined && known ? known : this.parsePage(response);
      pages.set(path, page);
      path = page.next;
    }
    this.firstPage = firstPage;
    this.isCutShort = pages.size === MAX_PAGES && [...pages.values()].at(-1)?.next !== undefined;
    this.pages = pages;
    return [...pages.values()].flatMap(({ repos }) => repos);
  }

  private parsePage({ body, etag, links }: RestResponse): ListPage<Repo> {
    this.cost++;
    return { repos: this.parseRepos(body), etag, next: links.next };
  }

  private parseRepos(body: unknown): Repo[] {
    const list = z.array(this.schema);
    if (!this.isOwnerPattern) return parseInput(list, [body]);
    return this.isInstalled ? parseInput(z.object({ repositories: list }), body).repositories : parseInput(list, body);
  }
}
