// Kafka as local processes. They need Java 17.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findFreePorts } from '../ports.js';
import { startEngine } from './engine-process.js';
import { createClusterId, formatProperties, planNode } from './kafka-plan.js';
import { kafkaLibraries, run } from './programs.js';

/** With these flags, a Java program starts sooner and runs fewer threads. */
const QUICK_START = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];

const getClassPath = () => ['-cp', join(kafkaLibraries(), '*')];

/** Returns the broker's address, and the command of Kafka's own console producer. */
export async function startKafka(plan, stops) {
  const config = formatStorage(plan.folder, plan.properties('127.0.0.1', plan.folder), plan.formatArguments);
  await startBroker(plan.folder, config, plan.ports.PLAIN, stops);
  const broker = `127.0.0.1:${plan.ports.PLAIN}`;
  const consoleProducer = ['org.apache.kafka.tools.ConsoleProducer', '--bootstrap-server', broker];
  return { broker, consoleProducer: ['java', ...QUICK_START, ...getClassPath(), ...consoleProducer] };
}

/**
 * Starts a cluster of three nodes, each a broker and a controller. Returns their comma-separated addresses, and their
 * processes in the order of their ids, from 1. `overrides` are more broker settings.
 */
export async function startThreeBrokers(folder, stops, overrides = {}) {
  const ports = await findFreePorts(6);
  const [brokerPorts, controllerPorts] = [ports.slice(0, 3), ports.slice(3)];
  const clusterId = createClusterId();
  const nodes = brokerPorts.map((port, index) => {
    const home = join(folder, `kafka-${index + 1}`);
    mkdirSync(home);
    const properties = formatProperties({ ...planNode(index, port, controllerPorts, home), ...overrides });
    return { home, port, config: formatStorage(home, properties, [`--cluster-id=${clusterId}`]) };
  });
  return {
    broker: brokerPorts.map((port) => `127.0.0.1:${port}`).join(),
    processes: await Promise.all(
      nodes.map(({ home, config, port }) => startBroker(home, config, port, stops, QUICK_START)),
    ),
  };
}

/** Returns the path of the broker's configuration. */
function formatStorage(home, properties, formatArguments) {
  const config = join(home, 'server.properties');
  writeFileSync(config, properties);
  const tool = ['kafka.tools.StorageTool', 'format', '--config', config, ...formatArguments];
  run('java', [...QUICK_START, ...getClassPath(), ...tool]);
  return config;
}

function startBroker(home, config, port, stops, javaFlags = []) {
  const args = ['-Xmx512m', ...javaFlags, ...getClassPath(), 'kafka.Kafka', config];
  return startEngine('java', args, port, join(home, 'kafka.log'), stops);
}
