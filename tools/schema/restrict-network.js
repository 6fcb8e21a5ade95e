// Preloaded into the product, so that no input or stored data can make it connect to anything but itself and the test's
// own servers.
import { Server, Socket } from 'node:net';

const allowed = process.env.ALLOWED_ADDRESSES?.split(',') ?? [];
const { connect } = Socket.prototype;
const { listen } = Server.prototype;

Server.prototype.listen = function (...args) {
  this.once('listening', () => {
    const { address, port } = this.address();
    allowed.push(`${address}:${port}`);
  });
  return listen.apply(this, args);
};

Socket.prototype.connect = function (...args) {
  // `net.connect` passes its arguments on as one array.
  const [first, second] = args.flat();
  const { path, host, port } = typeof first === 'object' ? first : { port: first, host: second };
  const address = path ?? `${host}:${port}`;
  if (allowed.includes(address)) return connect.apply(this, args);
  console.error(`Blocked connection: ${address}`);
  process.nextTick(() => this.destroy(new Error('Blocked connection')));
  return this;
};
