// The engines in containers, through testcontainers.
import { basename } from 'node:path';
import { KafkaContainer } from '@testcontainers/kafka';
import { PostgreSqlContainer } from '@testcontainers/postgresql';
import { GenericContainer, Wait } from 'testcontainers';
import { KAFKA_VERSION } from './kafka-plan.js';

const DYNOXIDE_IMAGE = 'ghcr.io/nubo-db/dynoxide:1.5.0';
const KAFKA_IMAGE = 'confluentinc/cp-kafka:8.0.0';
const POSTGRES_IMAGE = 'postgres:15';
const STARTUP_TIMEOUT_MS = 180_000;

/** testcontainers publishes ports on every interface. This subclass publishes them on loopback only. */
const onLoopback = (Container) =>
  class extends Container {
    withExposedPorts(...ports) {
      super.withExposedPorts(...ports);
      for (const bindings of Object.values(this.hostConfig.PortBindings)) bindings[0].HostIp = '127.0.0.1';
      return this;
    }
  };

function createWithFixedPorts(image, ports) {
  return new (onLoopback(GenericContainer))(image)
    .withExposedPorts(...ports.map((port) => ({ container: port, host: port })))
    .withStartupTimeout(STARTUP_TIMEOUT_MS);
}

export async function startDynoxide(_folder, port, stops) {
  const container = await createWithFixedPorts(DYNOXIDE_IMAGE, [port])
    .withCommand(['serve', '--host', '0.0.0.0', '--port', String(port)])
    // The image may have no shell, which the default check of ports needs.
    .withWaitStrategy(Wait.forHttp('/', port).forStatusCodeMatching(() => true))
    .start();
  stops.push(() => container.stop());
}

/** Returns the server's URL, without a database name. */
export async function startPostgres(_port, stops) {
  const container = await new (onLoopback(PostgreSqlContainer))(POSTGRES_IMAGE).start();
  stops.push(() => container.stop());
  return { url: container.getConnectionUri().replace(/\/[^/]+$/, '') };
}

/** Returns the address of the plaintext broker, and the command of Kafka's own console producer. */
export async function startKafka(plan, stops) {
  const container = await new (onLoopback(KafkaContainer))(KAFKA_IMAGE)
    .withEnvironment({
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false',
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: '1',
    })
    .start();
  stops.push(() => container.stop());
  await startSecureKafka(plan, stops);
  const consoleProducer = ['kafka-console-producer', '--bootstrap-server', 'localhost:9092'];
  return {
    broker: `127.0.0.1:${container.getMappedPort(9093)}`,
    consoleProducer: ['docker', 'exec', '--interactive', container.getId(), ...consoleProducer],
  };
}

/** The Kafka module has no mutual TLS and only one SASL mechanism, so the tests of those use a second broker. */
async function startSecureKafka(plan, stops) {
  const config = '/tmp/server.properties';
  const script = `/opt/kafka/bin/kafka-storage.sh format --config ${config} "$@" && exec /opt/kafka/bin/kafka-server-start.sh ${config}`;
  const container = await createWithFixedPorts(`apache/kafka:${KAFKA_VERSION}`, Object.values(plan.ports))
    .withCopyFilesToContainer(
      plan.pemFiles.map((source) => ({ source, target: `/tmp/${basename(source)}`, mode: 0o644 })),
    )
    .withCopyContentToContainer([{ content: plan.properties('0.0.0.0', '/tmp'), target: config, mode: 0o644 }])
    .withCommand(['sh', '-c', script, 'sh', ...plan.formatArguments])
    .withWaitStrategy(Wait.forLogMessage('Kafka Server started'))
    .start();
  stops.push(() => container.stop());
}
