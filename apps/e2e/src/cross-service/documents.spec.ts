import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { asyncApiDocument, openApiDocument, TOPICS } from '@crowsnest/contracts';
import { findBreakingChanges } from '@crowsnest/testing';
import { describe, expect, it } from 'vitest';
import { Ajv } from 'ajv';

const plain = (document) => JSON.parse(JSON.stringify(document));
const current = { openapi: () => plain(openApiDocument('1')), asyncapi: () => plain(asyncApiDocument('1')) };

describe('the committed documents', () => {
  it.each(['openapi', 'asyncapi'])('%s is not broken by the contracts', (name) => {
    expect(findBreakingChanges(JSON.parse(readFileSync(`docs/${name}.json`, 'utf8')), current[name]())).toEqual([]);
  });
});

describe('the OpenAPI document', () => {
  it('has no pattern with a Unicode property, which tools in other languages cannot read', () => {
    expect(JSON.stringify(current.openapi()).match(/"pattern":"[^"]*\\p\{[^"]*/gi)).toBeNull();
  });
});

describe('the AsyncAPI document', () => {
  it('is valid, and describes every topic', () => {
    const schema = createRequire(import.meta.url)('@asyncapi/specs/schemas/3.0.0-without-$id.json');
    const validate = new Ajv({ strict: false, validateFormats: false, logger: false }).compile(schema);
    const document = current.asyncapi();
    expect([validate(document), validate.errors]).toEqual([true, null]);
    expect(Object.values(document.channels).map(({ address }) => address)).toEqual(
      Object.values(TOPICS).map((topic) => `crowsnest.${topic}`),
    );
  });
});

describe('a change', () => {
  const ticket = ({ components }) => components.schemas.Ticket;
  const patch = ({ paths }) => paths['/api/v1/tickets/{id}'].patch;
  const body = (document) => patch(document).requestBody.content['application/json'].schema;
  const run = ({ channels }) => channels['workflow-runs'].messages.runEvent.payload.oneOf;
  const findBreaks = (name, change) => {
    const after = current[name]();
    change(after);
    return findBreakingChanges(current[name](), after);
  };

  it.each([
    ['openapi', (d) => delete d.paths['/api/v1/me'], 'GET /api/v1/me is gone'],
    ['openapi', (d) => delete ticket(d).properties.title, '200.title is gone'],
    ['openapi', (d) => ticket(d).required.shift(), '200.id is no longer certain'],
    [
      'openapi',
      (d) => (ticket(d).properties.title = { anyOf: [{ type: 'string' }, { type: 'null' }] }),
      'title has another type',
    ],
    ['openapi', (d) => (body(d).required = ['status']), 'body.status is now required'],
    ['openapi', (d) => body(d).properties.status.enum.pop(), 'status has lost a value'],
    ['openapi', (d) => (d.paths['/api/v1/tickets'].get.parameters[0].schema.maximum = 10), 'limit has a tighter bound'],
    ['openapi', (d) => (patch(d).description = patch(d).description.replace('`member`, ', '')), 'needs a higher role'],
    ['asyncapi', (d) => (d.channels['ticket-events'].address = 'tickets'), 'ticket-events ticketEvent is gone'],
    ['asyncapi', (d) => (ticket(d).properties.occurrenceCount.type = 'string'), 'occurrenceCount has another type'],
    ['asyncapi', (d) => run(d)[0].properties.data.required.push('branch'), 'data.branch is now required'],
    ['asyncapi', (d) => run(d).pop(), 'workflow-runs runEvent'],
    [
      'asyncapi',
      (d) => d.channels['ticket-events'].messages.ticketEvent.payload.properties.type.enum.pop(),
      'type has lost a value',
    ],
  ])('of %s is found to break (%#)', (name, change, fault) => {
    expect(findBreaks(name, change)).toContainEqual(expect.stringContaining(fault));
  });

  it.each([
    ['openapi', (d) => (ticket(d).properties.more = { type: 'string' })],
    ['openapi', (d) => (body(d).properties.more = { type: 'string' })],
    ['openapi', (d) => body(d).properties.status.enum.push('parked')],
    ['asyncapi', (d) => (ticket(d).properties.more = { type: 'string' })],
    [
      'asyncapi',
      (d) =>
        run(d).push({ ...run(d)[0], properties: { ...run(d)[0].properties, type: { type: 'string', const: 'new' } } }),
    ],
  ])('of %s that only adds is allowed (%#)', (name, change) => {
    expect(findBreaks(name, change)).toEqual([]);
  });
});
