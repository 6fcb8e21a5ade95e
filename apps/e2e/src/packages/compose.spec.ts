import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@crowsnest/contracts';
import { readSettings } from '@crowsnest/settings';
import { Cleanup, createTempFolder } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const ENGINES = ['dynamodb', 'kafka', 'postgres'];
const SECRETS = { CROWSNEST_INTERNAL_SECRET: 'inner', CROWSNEST_ADMIN_TOKEN: 'admin', POSTGRES_PASSWORD: 'p@ss/w:rd' };
const COMPOSE = [['docker-compose'], ['docker', 'compose']].find(
  ([command, ...args]) => spawnSync(command, [...args, 'version']).status === 0,
);

/** `docker-compose config`, beside a `.env` with these settings. */
function config(settings, ...flags) {
  if (!COMPOSE) throw new Error('This needs `docker-compose` or `docker compose`, though no engine');
  const cwd = createTempFolder(cleanup);
  cpSync('docker-compose.yml', join(cwd, 'docker-compose.yml'));
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(cwd, '.env'), lines.join(''));
  const [command, ...args] = [...COMPOSE, ...flags, 'config', '--format', 'json'];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  return spawnSync(command, args, { cwd, env, encoding: 'utf8' });
}

function findServicesWith(settings, ...flags) {
  const { status, stdout, stderr } = config({ ...SECRETS, ...settings }, ...flags);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout).services;
}

describe('docker-compose.yml', () => {
  it('starts each engine and each service by itself, with health checks and volumes', () => {
    const services = findServicesWith({});
    expect(Object.keys(services).sort()).toEqual([...ENGINES, ...SERVICE_NAMES].sort());
    for (const { healthcheck } of Object.values(services)) expect(healthcheck.test[0]).toBe('CMD');
    for (const name of ENGINES) expect(services[name].volumes).toMatchObject([{ type: 'volume', source: name }]);
    for (const name of SERVICE_NAMES)
      expect(services[name]).toMatchObject({ image: 'crowsnest', command: ['serve', name] });
    expect(readFileSync(services.gateway.build.dockerfile, 'utf8')).toContain('ENTRYPOINT');
  });

  it("gives settings that each service accepts, and that lead to the others, whatever a laptop's .env says", () => {
    const services = findServicesWith({ HOST: '127.0.0.1', PORT: '9000' });
    const of = (name) => readSettings(services[name].environment, name);
    for (const name of SERVICE_NAMES) {
      expect(of(name)).toMatchObject({
        host: '0.0.0.0',
        publicUrl: 'http://127.0.0.1:9000',
        internalSecret: 'inner',
        kafka: { brokers: [services.kafka.environment.KAFKA_ADVERTISED_LISTENERS.replace('PLAINTEXT://', '')] },
        dynamo: { remote: { endpoint: 'http://dynamodb:8000' } },
      });
      if (name !== 'gateway') expect(of('gateway').backendUrls[name]).toBe(`http://${name}:${of(name).port}`);
    }
    const { POSTGRES_USER: user, POSTGRES_PASSWORD: PGPASSWORD } = services.postgres.environment;
    expect(services.momentum.environment).toMatchObject({
      DATABASE_URL: `postgres://${user}@postgres/${user}`,
      PGPASSWORD,
    });
  });

  it('publishes only the gateway, on loopback', () => {
    const services = Object.entries(findServicesWith({ HOST: '0.0.0.0', PORT: '9000' }, '--profile', 'cli'));
    expect(services.flatMap(([name, { ports = [] }]) => ports.map((port) => ({ ...port, name })))).toMatchObject([
      { name: 'gateway', host_ip: '127.0.0.1', published: '9000', target: 8080 },
    ]);
  });

  it.each(Object.keys(SECRETS))('has no default for %s', (name) => {
    const { status, stderr } = config({ ...SECRETS, [name]: '' });
    expect(status).not.toBe(0);
    expect(stderr).toContain(`${name} is missing a value`);
  });

  it('passes optional settings on from .env, and none to the engines', () => {
    const optional = { GITHUB_TOKEN: 'a', CROWSNEST_GITLAB_WEBHOOK_SECRET: 'b,c', CROWSNEST_METRICS_TOKEN: 'd' };
    const services = findServicesWith(optional);
    for (const name of SERVICE_NAMES) expect(services[name].environment).toMatchObject(optional);
    for (const name of ENGINES) expect(services[name].environment?.GITHUB_TOKEN).toBeUndefined();
  });

  it("can use Amazon's DynamoDB instead", () => {
    const { tickets } = findServicesWith({ DYNAMODB_ENDPOINT: '', DYNAMODB_REGION: 'eu-west-1' });
    expect(readSettings(tickets.environment, 'tickets').dynamo.remote).toEqual({ region: 'eu-west-1' });
  });

  it('runs one-off commands on every engine, in a folder of the host, and starts no service for them', () => {
    const { cli, momentum, tickets } = findServicesWith({}, '--profile', 'cli');
    expect(Object.keys(cli.depends_on).sort()).toEqual(ENGINES);
    expect(cli.environment).toMatchObject({ ...tickets.environment, ...momentum.environment });
    expect(cli.volumes).toMatchObject([{ type: 'bind', target: cli.working_dir }]);
  });
});
