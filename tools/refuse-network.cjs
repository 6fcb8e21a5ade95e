// Preloaded by `test:packages` into every Node process. It logs and blocks all network access except npm's.
const dgram = require('node:dgram');
const dns = require('node:dns');
const { appendFileSync } = require('node:fs');
const net = require('node:net');

const servers = [];
const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (...args) {
  servers.push(this);
  return listen.apply(this, args);
};

/** `up` asks itself for a sign-in link. */
function isOwnServer({ host, port } = {}) {
  return host === '127.0.0.1' && servers.some((server) => server.address()?.port === Number(port));
}

function refuse(owner, method, isLocal) {
  const original = owner[method];
  owner[method] = function (...args) {
    const [target] = args.flat();
    if (isLocal(target)) return original.apply(this, args);
    const attempt = `${process.argv[1]}: ${method} ${target?.host ?? target}`;
    appendFileSync(process.env.TEST_NETWORK_LOG, `${attempt}\n`);
    throw new Error(`Refused: ${attempt}`);
  };
}

if (!/[\\/]npm(-cli\.js)?$/.test(process.argv[1] ?? '')) {
  // Nx talks to its workers through Unix sockets, and a server resolves its own address.
  refuse(
    net.Socket.prototype,
    'connect',
    (target) => typeof target === 'string' || target?.path || isOwnServer(target),
  );
  refuse(dgram.Socket.prototype, 'send', () => false);
  for (const owner of [dns, dns.promises])
    refuse(owner, 'lookup', (host) => host === 'localhost' || net.isIP(host) > 0);
}
