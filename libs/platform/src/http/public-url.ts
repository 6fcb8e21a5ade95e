import { localUrl } from '@crowsnest/settings';
import type { FastifyRequest } from 'fastify';

const HOST_AND_PORT = /^(?:[\w.-]{1,253}|\[[\da-f:.]+\])(?::\d{1,5})?$/i;

/** The base of links. Without a setting it is the address that the client used, since clients send tokens to no other. */
export function publicUrlOf({ identity, headers, socket }: FastifyRequest, setting: string | undefined): string {
  const given = identity?.publicUrl ?? setting;
  if (given) return given;
  return HOST_AND_PORT.test(headers.host ?? '')
    ? `http://${headers.host}`
    : localUrl(socket.localAddress ?? '127.0.0.1', socket.localPort ?? 80);
}
