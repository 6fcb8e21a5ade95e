/** Badges, charts and feeds are files whose URLs hold a secret key. */
import type { Route } from '@crowsnest/contracts';
import type { FastifyReply } from 'fastify';

const MEDIA_TYPES = { svg: 'image/svg+xml', atom: 'application/atom+xml' };

type Extension = keyof typeof MEDIA_TYPES;

/** The route's path must have the parameter `:key`. */
export function buildKeyedUrl(publicUrl: string, route: Route, key: string, extension: Extension): string {
  return publicUrl + route.path.replace(':key', `${key}.${extension}`);
}

/** Sends what `render` returns for the key in the URL. The extension after the key is optional. */
export async function sendKeyedFile(
  reply: FastifyReply,
  fileName: string,
  extension: Extension,
  render: (key: string) => Promise<string>,
): Promise<void> {
  const content = await render(fileName.replace(new RegExp(`\\.${extension}$`), ''));
  // A proxy, such as GitHub's for images, would otherwise keep the file for days, even after its key is revoked.
  await reply.type(`${MEDIA_TYPES[extension]}; charset=utf-8`).header('cache-control', 'no-cache').send(content);
}
