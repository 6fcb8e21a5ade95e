import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const KAFKA_VERSION = '4.4.0';

/** The configuration of one broker, with a listener for each kind of connection that the tests use. */
export function planKafka(folder, [controller, plain, sasl, mutualTls, proxied, proxy]) {
  const { certFile, keyFile, keystoreFile } = makeCertificate(folder);
  const [username, password] = ['crowsnest', randomBytes(12).toString('hex')];
  const ports = { PLAIN: plain, SASL: sasl, MUTUAL: mutualTls, PROXIED: proxied };
  const addresses = (host, listeners) => Object.entries(listeners).map(([name, port]) => `${name}://${host}:${port}`);
  const login = (module, options = '') => `org.apache.kafka.common.security.${module} required ${options};`;

  /** `home` holds the two PEM files, as the broker sees it. */
  const properties = (bindHost, home) =>
    formatProperties({
      'process.roles': 'broker,controller',
      'node.id': 1,
      'controller.quorum.voters': `1@127.0.0.1:${controller}`,
      'controller.listener.names': 'CONTROLLER',
      'inter.broker.listener.name': 'PLAIN',
      listeners: [...addresses(bindHost, ports), `CONTROLLER://127.0.0.1:${controller}`],
      'advertised.listeners': addresses('127.0.0.1', { ...ports, PROXIED: proxy }),
      'listener.security.protocol.map':
        'CONTROLLER:PLAINTEXT,PLAIN:PLAINTEXT,PROXIED:PLAINTEXT,SASL:SASL_SSL,MUTUAL:SSL',
      'log.dirs': `${home}/kafka-data`,
      'auto.create.topics.enable': false,
      'group.initial.rebalance.delay.ms': 0,
      'offsets.topic.num.partitions': 1,
      'offsets.topic.replication.factor': 1,
      'transaction.state.log.num.partitions': 1,
      'transaction.state.log.replication.factor': 1,
      'transaction.state.log.min.isr': 1,
      'share.coordinator.state.topic.replication.factor': 1,
      'share.coordinator.state.topic.min.isr': 1,
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': `${home}/keystore.pem`,
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': `${home}/cert.pem`,
      'listener.name.mutual.ssl.client.auth': 'required',
      'listener.name.sasl.sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
      'listener.name.sasl.plain.sasl.jaas.config': login('plain.PlainLoginModule', `user_${username}="${password}"`),
      'listener.name.sasl.scram-sha-256.sasl.jaas.config': login('scram.ScramLoginModule'),
      'listener.name.sasl.scram-sha-512.sasl.jaas.config': login('scram.ScramLoginModule'),
      // The broker's default validator takes unsigned JSON Web Tokens, and checks their expiry and scope.
      'listener.name.sasl.oauthbearer.sasl.jaas.config': login(
        'oauthbearer.OAuthBearerLoginModule',
        'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka"',
      ),
      // With this, the broker closes a connection whose token has expired.
      'listener.name.sasl.oauthbearer.connections.max.reauth.ms': 3_600_000,
    });

  return {
    folder,
    ports,
    pemFiles: [certFile, keystoreFile],
    properties,
    formatArguments: [
      `--cluster-id=${createClusterId()}`,
      ...[256, 512].map((bits) => `--add-scram=SCRAM-SHA-${bits}=[name=${username},password=${password}]`),
    ],
    forTests: {
      secure: {
        saslBroker: `127.0.0.1:${sasl}`,
        mutualBroker: `127.0.0.1:${mutualTls}`,
        certFile,
        keyFile,
        username,
        password,
      },
      proxied: { listenPort: proxy, brokerPort: proxied },
    },
  };
}

/** The configuration of one node in a cluster of three. */
export function planNode(index, brokerPort, controllerPorts, home) {
  return {
    'process.roles': 'broker,controller',
    'node.id': index + 1,
    'controller.quorum.voters': controllerPorts.map((port, voter) => `${voter + 1}@127.0.0.1:${port}`),
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://127.0.0.1:${brokerPort},CONTROLLER://127.0.0.1:${controllerPorts[index]}`,
    'advertised.listeners': `PLAINTEXT://127.0.0.1:${brokerPort}`,
    'log.dirs': `${home}/kafka-data`,
    'default.replication.factor': 3,
    'min.insync.replicas': 2,
    'group.initial.rebalance.delay.ms': 0,
    // Each broker coordinates some of the groups.
    'offsets.topic.num.partitions': 6,
    // A killed broker loses its partitions after 4 seconds, not 9, and gets them back soon after it has caught up.
    'broker.heartbeat.interval.ms': 500,
    'broker.session.timeout.ms': 4_000,
    'leader.imbalance.check.interval.seconds': 5,
  };
}

export function formatProperties(properties) {
  return Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}

export function createClusterId() {
  return randomBytes(16).toString('base64url');
}

/** The certificate is self-signed, so that it can serve as the broker's, the client's and the authority's. */
function makeCertificate(folder) {
  const [certFile, keyFile, keystoreFile] = ['cert.pem', 'key.pem', 'keystore.pem'].map((name) => join(folder, name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certFile], { stdio: 'pipe' });
  writeFileSync(keystoreFile, readFileSync(keyFile, 'utf8') + readFileSync(certFile, 'utf8'));
  return { certFile, keyFile, keystoreFile };
}
