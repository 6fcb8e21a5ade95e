import { text } from 'node:stream/consumers';
import { loadKafkaBus } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import { readSettings } from '@crowsnest/settings';
import { Cleanup, engineEnvironment, eventually, recordTopic, serveOnLoopback, testCluster } from '@crowsnest/testing';
import { SetupError, sleep } from '@crowsnest/utils';
import { afterEach, describe, expect, it } from 'vitest';
import { pino } from 'pino';

const topic = TOPICS.workflowEvents;
const SECRET = 'hunter2 +&:%é';
const { secure } = testCluster();
const cleanup = new Cleanup();
afterEach(() => cleanup.run());
process.env.no_proxy = '*';

/** A token endpoint for RFC 6749's client credentials grant. The test broker takes unsigned tokens. */
async function startIssuer(lifetimeSeconds = 3_600) {
  const issuer = { tokens: [], expiries: [], interfere: undefined };
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  issuer.url = await serveOnLoopback(cleanup, async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const answer = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (issuer.interfere) return issuer.interfere(response);
    const [id, secret] = atob(request.headers.authorization.replace('Basic ', ''))
      .split(':')
      .map((part) => decodeURIComponent(part.replaceAll('+', ' ')));
    if (id !== 'crows-nest' || secret !== SECRET) {
      response.setHeader('www-authenticate', 'Basic realm="test"');
      return answer(401, { error: 'invalid_client', error_description: `${secret} is wrong` });
    }
    if (form.get('grant_type') !== 'client_credentials') return answer(400, { error: 'unsupported_grant_type' });
    const now = Date.now() / 1000;
    const claims = { sub: id, scope: form.get('scope'), iat: now - 1, exp: now + lifetimeSeconds };
    issuer.tokens.push(`${encode({ alg: 'none' })}.${encode(claims)}.`);
    issuer.expiries.push(1000 * claims.exp);
    answer(200, { access_token: issuer.tokens.at(-1), token_type: 'Bearer', expires_in: lifetimeSeconds });
  });
  return issuer;
}

/** Everything that the bus logs is added to `log`. */
async function open(issuer, log = [], environment = {}) {
  const { kafka } = readSettings({
    ...engineEnvironment(),
    KAFKA_BROKERS: secure.saslBroker,
    KAFKA_TLS_CA_FILE: secure.certFile,
    KAFKA_SASL_MECHANISM: 'oauthbearer',
    KAFKA_SASL_OAUTH_TOKEN_URL: `${issuer.url}/authorization/token`,
    KAFKA_SASL_OAUTH_CLIENT_ID: 'crows-nest',
    KAFKA_SASL_OAUTH_CLIENT_SECRET: SECRET,
    KAFKA_SASL_OAUTH_SCOPE: 'kafka',
    KAFKA_SASL_OAUTH_EXTENSIONS: 'logicalCluster=lkc-1,identityPoolId=pool-2',
    ...environment,
  });
  const bus = await (await loadKafkaBus()).open(kafka, pino({ level: 'debug' }, { write: (line) => log.push(line) }));
  cleanup.add(() => bus.close());
  return bus;
}

const publish = (bus, key) => bus.publish(topic, [{ key, value: null }]);

describe('on Kafka with OAUTHBEARER', () => {
  it('produces and consumes with one token for all connections, and logs no secret', async () => {
    const [issuer, log] = [await startIssuer(), []];
    const bus = await open(issuer, log);
    await publish(bus, 'hello');
    const seen = recordTopic(bus, topic, cleanup);
    await eventually(() => expect(seen[0]?.key).toBe('hello'));
    expect(issuer.tokens).toHaveLength(1);
    expect(log.join()).toContain('joined the group');
    for (const secret of ['hunter2', issuer.tokens[0]]) expect(log.join()).not.toContain(secret);
  });

  it('keeps its connections past the expiry of their tokens', async () => {
    const [issuer, log] = [await startIssuer(20), []];
    const bus = await open(issuer, log);
    const seen = recordTopic(bus, topic, cleanup);
    await publish(bus, 'first');
    await eventually(() => expect(seen).toHaveLength(1));

    const [keys, expiresAt] = [['first'], issuer.expiries.at(-1)];
    log.length = 0;
    for (; Date.now() < expiresAt + 2_000; await sleep(200)) {
      keys.push(`key ${keys.length}`);
      await publish(bus, keys.at(-1));
    }
    await eventually(() => expect(seen.map(({ key }) => key).sort()).toEqual(keys.sort()));
    expect(issuer.expiries.at(-1)).toBeGreaterThan(expiresAt);
    expect(log.filter((line) => /Closed connection|Cannot consume/.test(line))).toEqual([]);
  });

  it.each([
    [
      'a wrong secret',
      { KAFKA_SASL_OAUTH_CLIENT_SECRET: 'hunter3' },
      undefined,
      /token answered 401 \(invalid_client\)/,
    ],
    [
      'a token that the broker refuses',
      { KAFKA_SASL_OAUTH_SCOPE: 'mail' },
      undefined,
      /refused the access token.*insufficient_scope/,
    ],
    ['a page in place of a token', {}, (response) => response.end('<p>hunter2'), /did not answer with a bearer token/],
    ['a redirect', {}, (response) => response.writeHead(302, { location: '/login' }).end(), /answered 302/],
  ])('refuses to start with %s', async (_, environment, interfere, cause) => {
    const log = [];
    const error = await open(Object.assign(await startIssuer(), { interfere }), log, environment).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(SetupError);
    expect(error.message).toMatch(cause);
    expect(error.message + log.join()).not.toContain('hunter');
  });

  it.each([
    ['drops connections', (response) => response.destroy(), /token cannot be reached/],
    ['is silent', () => undefined, /token cannot be reached: It did not answer in time/],
    ['is overloaded', (response) => response.writeHead(503).end(), /token answered 503/],
  ])('says why it is not ready while the token endpoint %s, and recovers', async (_, interfere, cause) => {
    const [issuer, log] = [Object.assign(await startIssuer(), { interfere }), []];
    const bus = await open(issuer, log);
    expect(log.find((line) => JSON.parse(line).level === 40)).toMatch(cause);
    expect(await bus.isReady()).toBe(false);
    issuer.interfere = undefined;
    await eventually(() => publish(bus, 'hello'));
    expect(await bus.isReady()).toBe(true);
  });
});
