import { ContentEntities, DocumentEntities, OutboxEntities, TicketEntities } from '@crowsnest/entities';
import { describe, expect, it } from 'vitest';
import { Entity } from 'dynamodb-toolbox/entity';
import { item, list, map, string } from 'dynamodb-toolbox/schema';
import { HOT_PATH_ENTITIES } from './hot-paths';

const connection = { tablePrefix: '' };
const tickets = new TicketEntities(connection);
const otherEntities = [
  ...Object.values(tickets),
  new OutboxEntities(tickets.log).item,
  new DocumentEntities(tickets.log).document,
];

function findEntity(name) {
  const other = otherEntities.find((entity) => entity instanceof Entity && entity.entityName === name);
  return other ?? new ContentEntities(connection).named(name);
}

/** Lists the schema's properties that only take effect in dynamodb-toolbox's parser or formatter. */
function findIgnoredProperties({ props, attributes = {}, elements = [], keys = [] }) {
  const own = Object.keys(props).filter((name) => /default|link|validator|transform|savedAs|hidden/i.test(name));
  const children = [...Object.values(attributes), elements, keys].flat();
  return [...own, ...children.flatMap(findIgnoredProperties)];
}

describe('an entity on a hot path', () => {
  it.each([...HOT_PATH_ENTITIES])('%s is plain', (name) => {
    expect(findIgnoredProperties(item(findEntity(name).attributes))).toEqual([]);
  });

  it('is not plain if it has a nested default or another stored name', () => {
    const schema = item({ a: list(map({ b: string().default('x') })), c: string().savedAs('d') });
    expect(findIgnoredProperties(schema)).toEqual(['putDefault', 'savedAs']);
  });
});
