import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { isObjectType, isSpecifiedScalarType, parse, print, printType, validateSchema } from 'graphql';
import { RESOLVERS } from '../resolvers/resolvers';
import { SCHEMA } from './schema';

const PUBLISHED = 'tools/github-schemas/node_modules/@octokit/graphql-schema/schema.graphql';

const byName = (nodes = []) => new Map(nodes.map((node) => [node.name.value, node]));
const github = byName(parse(readFileSync(PUBLISHED, 'utf8'), { noLocation: true }).definitions);
const served = Object.values(SCHEMA.getTypeMap())
  .filter((type) => !type.name.startsWith('__') && !isSpecifiedScalarType(type))
  .map((type) => parse(printType(type)).definitions[0]);

/** Returns the type and the default value. The order of an object's fields has no meaning. */
function getSignature({ kind, type, defaultValue }) {
  const values = defaultValue?.fields ?? (defaultValue ? [defaultValue] : []);
  return [kind, type && print(type), ...values.map(print).sort()].filter(Boolean).join(' ');
}

/** Lists where a definition is not a part of GitHub's, or lacks something that a client must send to GitHub. */
function findDifferences(ours, theirs, path) {
  if (!theirs) return [`${path} is not in GitHub's schema`];
  const differences = getSignature(ours) === getSignature(theirs) ? [] : [`${path} should be ${getSignature(theirs)}`];
  for (const list of ['fields', 'arguments', 'values', 'types', 'interfaces']) {
    const [own, published] = [byName(ours[list]), byName(theirs[list])];
    for (const [name, node] of own) differences.push(...findDifferences(node, published.get(name), `${path}.${name}`));
    for (const [name, { kind, type, defaultValue }] of published) {
      const isRequired = kind === 'InputValueDefinition' && type.kind === 'NonNullType' && !defaultValue;
      if (isRequired && !own.has(name)) differences.push(`${path}.${name} is missing`);
    }
  }
  return differences;
}

describe('the GraphQL schema', () => {
  it('is valid', () => {
    expect(validateSchema(SCHEMA)).toEqual([]);
  });

  it("has only GitHub's types, fields, arguments, defaults and enum values", () => {
    expect(served.length).toBeGreaterThan(100);
    expect(served.flatMap((type) => findDifferences(type, github.get(type.name.value), type.name.value))).toEqual([]);
  });

  it('would fail that comparison with a wrong field or argument', () => {
    const [wrong] = parse('type Query { viewer: User, user: User, node(id: ID!, deep: Int): Node }').definitions;
    expect(findDifferences(wrong, github.get('Query'), 'Query')).toEqual([
      'Query.viewer should be FieldDefinition User!',
      'Query.user.login is missing',
      "Query.node.deep is not in GitHub's schema",
    ]);
  });

  it.each(Object.keys(RESOLVERS))('has a resolver for each field of %s, and no others', (name) => {
    const type = SCHEMA.getType(name);
    expect(isObjectType(type)).toBe(true);
    const fields = Object.keys(type.getFields()).filter((field) => field !== 'oid');
    expect(Object.keys(RESOLVERS[name]).sort()).toEqual(fields.sort());
  });
});
