import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TOPICS, type DeadLetter } from '@crowsnest/contracts';
import { Cleanup, createTempFolder, startMailbox, waitUntilReady } from '@crowsnest/testing';
import { groupBy } from '@crowsnest/utils';
import { getOperation, operationsIn, prepare, shapeOf, type Operation } from './requests';
import { CALLERS, ROUTE_TABLE } from './route-table';
import { Scene } from './scenario';
import { groundsOf, install, startNeighbours, WEBHOOK_SECRET, type Grounds } from './test-environment';

export interface SchemaRun {
  readonly program: string;
  /** It holds the hooks, the settings, and the fence that keeps the product from dialling out. */
  readonly tools: string;
  /** A free one. `up` calls its own gateway, so the fence has to know the port beforehand. */
  readonly port: number;
  readonly seed: number;
  readonly args: readonly string[];
}

/** Starts the product and lets Schemathesis call it. Returns what went wrong. */
export async function runSchemathesis({ program, tools, port, seed, args }: SchemaRun): Promise<string[]> {
  return Cleanup.around(async (cleanup) => {
    const neighbours = await startNeighbours(cleanup);
    const smtpUrl = `smtp://127.0.0.1:${(await startMailbox(cleanup)).port}?to=probe@localhost`;
    const ownServers = [neighbours.github.url, neighbours.receiver.url, smtpUrl].map((url) => new URL(url).host);
    const installation = await install(cleanup, neighbours, {
      PORT: String(port),
      NODE_OPTIONS: `--import ${pathToFileURL(join(tools, 'fence.js')).href}`,
      FENCE_ALLOWS: [...ownServers, `127.0.0.1:${port}`].join(),
    });
    const { api, program: product } = await installation.up();
    await waitUntilReady(api);

    const grounds = await groundsOf(api, neighbours);
    const document = (await api.get<{ paths: Record<string, object> }>('/openapi.json')).body;
    const operations = await realCalls(grounds, operationsIn(document));
    const folder = createTempFolder(cleanup);
    const [planFile, answersFile] = [join(folder, 'plan.json'), join(folder, 'answers.txt')];
    const plan = { seed, operations, answersFile, smtpUrl, receiverUrl: neighbours.receiver.url };
    writeFileSync(planFile, JSON.stringify({ ...plan, webhookSecret: WEBHOOK_SECRET }));
    writeFileSync(answersFile, '');

    const command = ['--config-file', join(tools, 'schemathesis.toml'), 'run', `${api.url}/openapi.json`];
    const child = spawn(program, [...command, '--seed', String(seed), ...args], {
      cwd: folder,
      stdio: 'inherit',
      // No proxy of the developer's, and no cache beside the hooks.
      env: {
        SCHEMATHESIS_HOOKS: join(tools, 'hooks.py'),
        CROWSNEST_SCHEMA_PLAN: planFile,
        PYTHONDONTWRITEBYTECODE: '1',
        PYTHONUTF8: '1',
      },
    });
    const [code] = (await once(child, 'exit')) as [number | null];
    const answers = readFileSync(answersFile, 'utf8').split('\n').filter(Boolean);
    console.log(summaryOf(answers));
    const mails = await api.all<DeadLetter>('/api/v1/dead-letters');
    const log = `${product.stdout}\n${product.stderr}`.split('\n');
    return [
      ...(code === 0 ? [] : [`Schemathesis exited with ${code}.`]),
      ...(answers.some((answer) => answer.startsWith('2')) ? [] : ['No request got 2xx.']),
      ...new Set(answers.filter((answer) => answer.startsWith('5'))),
      // The run's own bad records are all on the producers' topic. Any other got 2xx, and then had no effect.
      ...mails.filter(({ topic }) => topic !== TOPICS.workflowEvents).map(({ reason }) => `Dead letter: ${reason}`),
      ...new Set(log.filter((line) => /^Fenced off|"level":"(error|fatal)"/.test(line))),
    ];
  });
}

/** For each operation, what makes a call that succeeds. A write has things of its own, which it may well destroy. */
async function realCalls(grounds: Grounds, operations: readonly Operation[]): Promise<Record<string, object>> {
  const sceneForReads = new Scene(grounds);
  const calls: Record<string, object> = {};
  for (const operation of operations) {
    const line = ROUTE_TABLE.find((known) => shapeOf(getOperation(known)) === shapeOf(operation));
    if (!line) throw new Error(`ROUTE_TABLE lacks ${operation.method} ${operation.path}`);
    const caller = CALLERS[line[0].split(' ').findLastIndex((status) => status < '400')] ?? 'owner';
    const scene = operation.method === 'GET' ? sceneForReads : new Scene(grounds);
    const { path, token, headers, body } = await prepare(scene, line, caller);
    const values = path.replace(/\?.*/, '').split('/');
    const parameters = operation.path
      .split('/')
      .flatMap((part, place) => (part.startsWith('{') ? [[part.slice(1, -1), values[place]] as const] : []));
    calls[`${operation.method} ${operation.path}`] = {
      token,
      headers,
      parameters: Object.fromEntries(parameters),
      ...(body?.startsWith('{') ? { body: JSON.parse(body) as object } : { fileStart: body }),
    };
  }
  return calls;
}

/** Each answer is a status and an operation. */
function summaryOf(answers: readonly string[]): string {
  const called = new Set(answers.map((answer) => answer.slice(4)));
  const reached = new Set(answers.filter((answer) => answer < '400').map((answer) => answer.slice(4)));
  const byStatus = [...groupBy(answers, (answer) => answer.slice(0, 3))]
    .map(([status, { length }]) => `${status}: ${length}`)
    .sort();
  return [
    `${answers.length} requests (${byStatus.join(', ')}).`,
    `${reached.size} of the ${called.size} operations that were called succeeded at least once.`,
    ...[...called].filter((label) => !reached.has(label)).map((label) => `  only refused: ${label}`),
  ].join('\n');
}
