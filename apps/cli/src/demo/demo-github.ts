import type { Cleanup } from '@crowsnest/platform';
import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { chunk } from 'es-toolkit';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { OWNER, TEAMS } from './fleet';
import type { Project } from './projects';

/** A fake GitHub and webhook receiver on loopback. It serves only what the services request. */
export class DemoGithub {
  url = '';
  /** Each project's newest release is hidden until this is set, so that it then shows up as new activity. */
  showsNewReleases = false;

  constructor(private readonly projects: readonly Project[]) {}

  async start(cleanup: Cleanup): Promise<void> {
    const server = createServer((request, response) => {
      void text(request)
        .then((body) => this.respond(new URL(request.url ?? '', this.url), body))
        .catch(() => undefined)
        .then((body) =>
          response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body ?? {})),
        );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    cleanup.add(() => server.close().closeAllConnections());
  }

  private respond({ pathname: path, searchParams }: URL, body: string): object | undefined {
    if (path === '/channel') return {};
    if (path === '/graphql') {
      const { ids = [] } = (JSON.parse(body) as { variables: { ids?: string[] } }).variables;
      return {
        data: {
          nodes: ids.map(
            (id) =>
              this.projects.filter((project) => String(project.id) === id).map((found) => this.toGraphqlNode(found))[0],
          ),
        },
      };
    }
    if (path === `/orgs/${OWNER}/repos`)
      return Object.values(TEAMS)
        .flat()
        .map((name, id) => ({ id, full_name: `${OWNER}/${name}` }));
    if (path.endsWith('/actions/runs')) return { workflow_runs: [] };
    if (path === '/search/repositories')
      return {
        total_count: this.projects.length,
        incomplete_results: false,
        items: this.projects.map(toRestRepository),
      };
    if (path.endsWith('/starred'))
      return this.projects.map((project) => ({
        starred_at: project.releases[1]?.publishedAt,
        repo: toRestRepository(project),
      }));

    const project = this.projects.find(
      ({ id, name }) => `${path}/`.startsWith(`/repos/${name}/`) || path === `/repositories/${id}`,
    );
    if (!project) return undefined;
    if (path.endsWith('/history'))
      return (
        chunk(toWeeklyStarHistory(project), Number(searchParams.get('per_page')))[
          Number(searchParams.get('page')) - 1
        ] ?? []
      );
    if (path.endsWith('/issues')) return [];
    if (!path.endsWith('/releases')) return toRestRepository(project);
    return this.getVisibleReleases(project).map(({ tag, publishedAt }) => ({
      id: Math.floor(Date.parse(publishedAt) / 1000),
      tag_name: tag,
      name: tag,
      published_at: publishedAt,
      draft: false,
      prerelease: false,
      body: '- Starts faster\n- Fixes a crash on empty input\n\nThese notes are made up.',
    }));
  }

  private getVisibleReleases({ releases }: Project): Project['releases'] {
    return releases.slice(this.showsNewReleases ? 0 : 1);
  }

  private toGraphqlNode(project: Project): object {
    const { id, name, description, language, stars } = project;
    const closed = Array.from({ length: 3 + (stars % 17) }, (_, index) => ({
      createdAt: new Date(Date.now() - (30 + index * (id % 13)) * HOUR_MS).toISOString(),
      closedAt: new Date(Date.now() - 20 * HOUR_MS).toISOString(),
    }));
    return {
      id: String(id),
      databaseId: id,
      nameWithOwner: name,
      description,
      isPrivate: false,
      isArchived: false,
      stargazerCount: stars,
      createdAt: project.createdAt,
      primaryLanguage: { name: language },
      latestRelease: null,
      releases: { totalCount: this.getVisibleReleases(project).length, nodes: [] },
      open: { totalCount: Math.round(stars / 90) },
      closed: { totalCount: Math.round(stars / 14) },
      recent: { nodes: closed, pageInfo: { hasNextPage: false, endCursor: null } },
    };
  }
}

function toRestRepository({ id, name, description, language, stars, createdAt }: Project): object {
  return {
    id,
    node_id: String(id),
    full_name: name,
    description,
    language,
    private: false,
    stargazers_count: stars,
    created_at: createdAt,
  };
}

/** Returns weekly star counts, newest first. Weeks start on Sunday. */
function toWeeklyStarHistory({ dailyGains }: Project): object[] {
  const today = Math.floor(Date.now() / DAY_MS);
  const weekday = new Date().getUTCDay();
  return Array.from({ length: Math.ceil((dailyGains.length + 6 - weekday) / 7) }, (_, weeksAgo) => ({
    week: ((today - weekday - 7 * weeksAgo) * DAY_MS) / 1000,
    days: Array.from({ length: 7 }, (_, day) => dailyGains[weekday + 7 * weeksAgo - day] ?? 0),
  }));
}
