import type { IncomingMessage, RequestOptions } from 'node:http';
import { pipeline } from 'node:stream/promises';

export type RequestBody = Uint8Array | AsyncIterable<Uint8Array>;

/** Follows no redirect. `fetch` is not used, because loading it takes a quarter of a command's time. */
export async function sendRequest(url: URL, options: RequestOptions, body?: RequestBody): Promise<IncomingMessage> {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  return new Promise((resolve, reject) => {
    const outgoing = request(url, options, resolve).on('error', reject);
    if (body && Symbol.asyncIterator in body) pipeline(body, outgoing).catch(reject);
    else outgoing.end(body);
  });
}
