// The engines in containers, through testcontainers.
import { basename } from 'node:path';
import { GenericContainer, Wait } from 'testcontainers';
import { KAFKA_VERSION } from './kafka-plan.js';

const DYNOXIDE_IMAGE = 'ghcr.io/nubo-db/dynoxide:1.5.0';
const STARTUP_MS = 180_000;

/** Publishes each port under its own number, since Kafka advertises it, and on loopback alone. */
class LoopbackContainer extends GenericContainer {
  constructor(image, ports) {
    super(image);
    this.withExposedPorts(...ports.map((port) => ({ container: port, host: port }))).withStartupTimeout(STARTUP_MS);
    for (const bindings of Object.values(this.hostConfig.PortBindings)) bindings[0].HostIp = '127.0.0.1';
  }
}

export async function startDynoxide(_folder, port, stops) {
  const container = await new LoopbackContainer(DYNOXIDE_IMAGE, [port])
    .withCommand(['serve', '--host', '0.0.0.0', '--port', String(port)])
    // The image may have no shell, which the default check of ports needs.
    .withWaitStrategy(Wait.forHttp('/', port).forStatusCodeMatching(() => true))
    .start();
  stops.push(() => container.stop());
}

export async function startPostgres(port, stops) {
  const container = await new LoopbackContainer('postgres:15', [port])
    .withEnvironment({ POSTGRES_HOST_AUTH_METHOD: 'trust', PGPORT: String(port) })
    // It starts once to set itself up, and again for good.
    .withWaitStrategy(Wait.forLogMessage('ready to accept connections', 2))
    .start();
  stops.push(() => container.stop());
}

/** Returns the command of Kafka's own console producer. */
export async function startKafka(plan, stops) {
  const config = '/tmp/server.properties';
  const script = `/opt/kafka/bin/kafka-storage.sh format --config ${config} "$@" && exec /opt/kafka/bin/kafka-server-start.sh ${config}`;
  const container = await new LoopbackContainer(`apache/kafka:${KAFKA_VERSION}`, Object.values(plan.ports))
    .withCopyFilesToContainer(
      plan.pemFiles.map((source) => ({ source, target: `/tmp/${basename(source)}`, mode: 0o644 })),
    )
    .withCopyContentToContainer([{ content: plan.properties('0.0.0.0', '/tmp'), target: config, mode: 0o644 }])
    .withCommand(['sh', '-c', script, 'sh', ...plan.formatArguments])
    .withWaitStrategy(Wait.forLogMessage('Kafka Server started'))
    .start();
  stops.push(() => container.stop());
  return ['docker', 'exec', '--interactive', container.getId(), '/opt/kafka/bin/kafka-console-producer.sh'];
}
