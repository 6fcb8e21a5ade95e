import { schemaWriter, type Json } from '../common/json-schemas';
import { TOPIC_CATALOG } from './catalog';

const RULES = `Delivery is at least once. Except on \`workflow-events\`, each record is a CloudEvents 1.0 document in JSON.
An event with a \`subjectsequence\` is numbered from 1 for its \`subject\`, in order, so skip the numbers that you have applied.
Later releases may add types, fields and values: skip the types that you do not know, and ignore the fields.`;

export function asyncApiDocument(version: string, topicPrefix = 'crowsnest.'): Json {
  const schemas: Json = {};
  const channels: Json = {};
  const operations: Json = {};
  const write = schemaWriter(schemas, 'draft-7');
  for (const [topic, { summary, key, writers, readers, messages }] of Object.entries(TOPIC_CATALOG)) {
    const isOwn = writers.length > 0;
    const described = Object.entries(messages).map(([name, schema]): [string, Json] => [
      name,
      {
        name,
        contentType: isOwn ? 'application/cloudevents+json' : 'application/json',
        payload: write(schema, isOwn ? 'output' : 'input'),
        bindings: { kafka: { key: { type: 'string', description: key } } },
      },
    ]);
    channels[topic] = { address: topicPrefix + topic, summary, messages: Object.fromEntries(described) };
    const channel = { $ref: `#/channels/${topic}` };
    if (isOwn) operations[`send-${topic}`] = { action: 'send', channel, summary: `Written by ${writers.join(', ')}` };
    operations[`receive-${topic}`] = { action: 'receive', channel, summary: `Read by ${readers.join(', ')}` };
  }
  return {
    asyncapi: '3.0.0',
    info: { title: 'Crowsnest', version, description: RULES, license: { name: 'MIT' } },
    channels,
    operations,
    components: { schemas },
  };
}
