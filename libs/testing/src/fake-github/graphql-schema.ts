import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, Kind, parse, print, visit, type DocumentNode, type GraphQLSchema } from 'graphql';
import { readPackageVersion, readThroughCache } from '../disk-cache';

const PACKAGE_FOLDER = join(process.cwd(), 'tools/github-schemas/node_modules/@octokit/graphql-schema');

let schema: GraphQLSchema | undefined;

/** Returns GitHub's published GraphQL schema, without its documentation and mutations, which are most of its size. */
export function getGraphqlSchema(): GraphQLSchema {
  if (!schema) {
    const source = readThroughCache(`github-${readPackageVersion(PACKAGE_FOLDER)}.graphql`, () => {
      const published = parse(readFileSync(join(PACKAGE_FOLDER, 'schema.graphql'), 'utf8'), { noLocation: true });
      return print(keepQueryTypes(removeDescriptions(published)));
    });
    schema = buildSchema(source, { assumeValid: true, noLocation: true });
  }
  return schema;
}

function removeDescriptions(document: DocumentNode): DocumentNode {
  return visit(document, { StringValue: (_node, key) => (key === 'description' ? null : undefined) });
}

/** Keeps the types that can be reached from `Query`. */
function keepQueryTypes(document: DocumentNode): DocumentNode {
  const definitions = new Map(document.definitions.map((node) => ['name' in node ? node.name?.value : '', node]));
  const reachable = new Set<string | undefined>(['Query']);
  for (const name of reachable) {
    const definition = definitions.get(name);
    if (definition) visit(definition, { NamedType: (type) => void reachable.add(type.name.value) });
  }
  const kept = [...definitions].filter(([name, { kind }]) => reachable.has(name) || kind === Kind.DIRECTIVE_DEFINITION);
  return { ...document, definitions: kept.map(([, definition]) => definition) };
}
