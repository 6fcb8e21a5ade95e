import type { Route } from '@crowsnest/contracts';

/** A route that is not part of the API. */
export function publicPage(path: string): Route {
  return { method: 'GET', path, service: 'gateway', access: 'public', status: 200, tag: 'Pages', summary: path };
}
