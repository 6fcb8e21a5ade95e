// The practical ceiling for storing one failure a request in Node: a bare route, and a synced group commit to LevelDB.
import { ClassicLevel } from 'classic-level';
import Fastify from 'fastify';

const level = new ClassicLevel('ceiling');
await level.open();
let [waiting, count, isWriting] = [[], 0, false];

async function writeGroups() {
  isWriting = true;
  while (waiting.length > 0) {
    const group = waiting;
    waiting = [];
    const batch = level.batch();
    for (const { event } of group) batch.put(String(++count).padStart(16, '0'), JSON.stringify(event));
    await batch.write({ sync: true });
    for (const { resolve } of group) resolve();
  }
  isWriting = false;
}

const server = Fastify();
server.get('/healthz', () => ({ count }));
server.post('/api/v1/events', async ({ body: event }, reply) => {
  await new Promise((resolve) => {
    waiting.push({ event, resolve });
    if (!isWriting) void writeGroups();
  });
  return reply.status(202).send({ accepted: 1 });
});
console.log(await server.listen({ host: '127.0.0.1', port: 0 }));
