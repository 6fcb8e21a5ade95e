import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import type { Cleanup } from '@crowsnest/testing';

/** One address for replicas that come and go. Each connection goes to the next that takes it. */
export class LoadBalancer {
  readonly urls: string[] = [];
  url = '';
  private readonly sockets = new Set<Socket>();
  private turn = 0;

  static async start(cleanup: Cleanup): Promise<LoadBalancer> {
    const self = new LoadBalancer();
    const server = createServer({ noDelay: true }, (client) => void self.pass(self.keep(client)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    self.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    cleanup.add(() => (server.close(), self.cut()));
    return self;
  }

  /** Drops every connection. Requests in progress may still take effect, but their responses are lost. */
  cut(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private async pass(client: Socket): Promise<void> {
    const first = this.turn++ % this.urls.length;
    for (const url of [...this.urls.slice(first), ...this.urls.slice(0, first)]) {
      const replica = this.keep(connect({ port: Number(new URL(url).port), host: '127.0.0.1', noDelay: true }));
      if (!(await once(replica, 'connect').catch(() => false))) continue;
      if (client.destroyed) replica.destroy();
      client.once('close', () => replica.destroy());
      replica.once('error', () => client.destroy());
      return void client.pipe(replica).pipe(client);
    }
    client.destroy();
  }

  private keep(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => undefined).once('close', () => this.sockets.delete(socket));
  }
}
