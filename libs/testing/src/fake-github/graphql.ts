import { execute, GraphQLError, parse, validate, type DocumentNode } from 'graphql';
import { getGraphqlSchema } from './graphql-schema';
import {
  canSee,
  getUpdateTime,
  parseNodeId,
  toNodeId,
  type FakeCaller,
  type FakeGithubState,
  type FakeRepo,
} from './model';

/** Each query that has been parsed and validated, by its text. */
const validQueries = new Map<string, DocumentNode>();

interface IssueArguments {
  states: string[];
  first?: number;
  after?: string;
  filterBy?: { since?: string };
}

/** Runs a query against GitHub's published schema, which validates both the query and the response. */
export async function executeQuery(
  github: FakeGithubState,
  source: string,
  variableValues: Record<string, unknown>,
  caller: FakeCaller,
  maxResolvedNodes: number,
): Promise<{ body: object; points: number }> {
  const schema = getGraphqlSchema();
  let document = validQueries.get(source);
  if (!document) {
    const { parsed, errors } = parseQuery(source);
    if (!parsed) return { body: { errors: errors.map(({ message }) => ({ message })) }, points: 1 };
    document = parsed;
    validQueries.set(source, document);
  }

  let connections = 0;
  const node = (id: string, index = 0): object => {
    if (index >= maxResolvedNodes)
      return new GraphQLError('Resource limits for this query exceeded.', {
        extensions: { type: 'RESOURCE_LIMITS_EXCEEDED' },
      });
    const repo = github.repos.get(parseNodeId(id));
    if (repo?.failure === 'null')
      return new GraphQLError('Something timed out', { extensions: { type: 'SERVICE_UNAVAILABLE' } });
    if (repo && !repo.failure && canSee(caller, repo)) return toRepositoryNode(repo, () => connections++);
    return new GraphQLError(`Could not resolve to a node with the global id of '${id}'`, {
      extensions: { type: 'NOT_FOUND' },
    });
  };
  const rootValue = {
    node: ({ id }: { id: string }) => node(id),
    nodes: ({ ids }: { ids: string[] }) =>
      ids.length > 100 ? new GraphQLError('You may not provide more than 100 node ids') : ids.map(node),
  };
  const { data, errors } = await execute({ schema, document, variableValues, rootValue });
  const body = {
    data,
    errors: errors?.map(({ message, path, extensions }) => ({ type: extensions.type, path, message })),
  };
  return { body, points: Math.max(1, Math.round(connections / 100)) };
}

function parseQuery(source: string): { parsed?: DocumentNode; errors: readonly Error[] } {
  try {
    const parsed = parse(source);
    const errors = validate(getGraphqlSchema(), parsed);
    return errors.length === 0 ? { parsed, errors } : { errors };
  } catch (syntaxError) {
    return { errors: [syntaxError as Error] };
  }
}

function toRepositoryNode(repo: FakeRepo, countConnection: () => void): object {
  const releases = repo.releases.map(({ id, publishedAt, isPrerelease = false }) => ({
    databaseId: id,
    publishedAt,
    isPrerelease,
  }));
  return {
    __typename: 'Repository',
    id: toNodeId(repo),
    databaseId: repo.id,
    nameWithOwner: repo.name,
    description: repo.description,
    isPrivate: repo.isPrivate,
    isArchived: repo.isArchived ?? false,
    stargazerCount: repo.stars,
    createdAt: repo.createdAt,
    primaryLanguage: { name: 'Go' },
    latestRelease: releases.find(({ publishedAt, isPrerelease }) => publishedAt && !isPrerelease),
    releases: ({ first }: { first: number }) => {
      countConnection();
      return { totalCount: releases.length, nodes: releases.slice(0, first) };
    },
    issues: ({ states, first = 0, after, filterBy }: IssueArguments) => {
      countConnection();
      const since = Date.parse(filterBy?.since ?? '1970');
      const all = repo.issues.filter(
        (issue) =>
          !issue.isPull && states.includes(issue.closedAt ? 'CLOSED' : 'OPEN') && getUpdateTime(issue) >= since,
      );
      const end = Number(after ?? 0) + first;
      return {
        totalCount: all.length,
        nodes: all.slice(end - first, end),
        pageInfo: { hasNextPage: end < all.length, endCursor: String(end) },
      };
    },
  };
}
