import { TOPICS, type DeadLetter } from '@crowsnest/contracts';
import { Cleanup, createTempFolder, startMailbox, waitUntilReady } from '@crowsnest/testing';
import { groupBy } from '@crowsnest/utils';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getOperation, getRouteKey, listOperations, prepare, type Operation } from './requests';
import { CALLERS, ROUTE_TABLE } from './route-table';
import { Scenario } from './scenario';
import {
  createTestEnvironment,
  install,
  startFakeServers,
  WEBHOOK_SECRET,
  type TestEnvironment,
} from './test-environment';

export interface SchemaRun {
  readonly program: string;
  /** The folder with the hooks, the settings, and the script that restricts the product's network access. */
  readonly tools: string;
  /** A free port. `up` calls its own gateway, so the port has to be allowed in advance. */
  readonly port: number;
  readonly seed: number;
  readonly args: readonly string[];
}

/** Starts the product and lets Schemathesis call it. Returns what went wrong. */
export async function runSchemathesis({ program, tools, port, seed, args }: SchemaRun): Promise<string[]> {
  return Cleanup.around(async (cleanup) => {
    const fakes = await startFakeServers(cleanup);
    const smtpUrl = `smtp://127.0.0.1:${(await startMailbox(cleanup)).port}?to=probe@localhost`;
    const ownServers = [fakes.github.url, fakes.receiver.url, fakes.provider.url, smtpUrl].map(
      (url) => new URL(url).host,
    );
    const installation = await install(cleanup, fakes, {
      PORT: String(port),
      NODE_OPTIONS: `--import ${pathToFileURL(join(tools, 'restrict-network.js')).href}`,
      ALLOWED_ADDRESSES: [...ownServers, `127.0.0.1:${port}`].join(),
    });
    const { api, program: product } = await installation.up();
    await waitUntilReady(api);

    const environment = await createTestEnvironment(api, fakes);
    const document = (await api.get<{ paths: Record<string, object> }>('/openapi.json')).body;
    const operations = await buildValidCalls(environment, listOperations(document));
    const folder = createTempFolder(cleanup);
    const planFile = join(folder, 'plan.json');
    const answersFile = join(folder, 'answers.txt');
    const plan = { seed, operations, answersFile, smtpUrl, receiverUrl: fakes.receiver.url };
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
    const responses = readFileSync(answersFile, 'utf8').split('\n').filter(Boolean);
    console.log(summarize(responses));
    const deadLetters = await api.all<DeadLetter>('/api/v1/dead-letters');
    const log = `${product.stdout}\n${product.stderr}`.split('\n');
    return [
      ...(code === 0 ? [] : [`Schemathesis exited with ${code}.`]),
      ...(responses.some((response) => response.startsWith('2')) ? [] : ['No request got 2xx.']),
      ...new Set(responses.filter((response) => response.startsWith('5'))),
      // The run's own bad records are all on the producers' topic. Any other got 2xx, and then had no effect.
      ...deadLetters
        .filter(({ topic }) => topic !== TOPICS.workflowEvents)
        .map(({ reason }) => `Dead letter: ${reason}`),
      ...new Set(log.filter((line) => /^Blocked connection|"level":"(error|fatal)"/.test(line))),
    ];
  });
}

/** Builds a call that succeeds for each operation. A write gets its own resources, because it may destroy them. */
async function buildValidCalls(
  environment: TestEnvironment,
  operations: readonly Operation[],
): Promise<Record<string, object>> {
  const readScenario = new Scenario(environment);
  const calls: Record<string, object> = {};
  for (const operation of operations) {
    const routeCase = ROUTE_TABLE.find((known) => getRouteKey(getOperation(known)) === getRouteKey(operation));
    if (!routeCase) throw new Error(`ROUTE_TABLE lacks ${operation.method} ${operation.path}`);
    const caller = CALLERS[routeCase[0].split(' ').findLastIndex((status) => status < '400')] ?? 'owner';
    const scenario = operation.method === 'GET' ? readScenario : new Scenario(environment);
    const { path, token, headers, body } = await prepare(scenario, routeCase, caller);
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

/** Each response is a status followed by an operation. */
function summarize(responses: readonly string[]): string {
  const called = new Set(responses.map((response) => response.slice(4)));
  const reached = new Set(responses.filter((response) => response < '400').map((response) => response.slice(4)));
  const byStatus = [...groupBy(responses, (response) => response.slice(0, 3))]
    .map(([status, { length }]) => `${status}: ${length}`)
    .sort();
  return [
    `${responses.length} requests (${byStatus.join(', ')}).`,
    `${reached.size} of the ${called.size} operations that were called succeeded at least once.`,
    ...[...called].filter((label) => !reached.has(label)).map((label) => `  only refused: ${label}`),
  ].join('\n');
}
