/** Makes real requests of the lines of the table. */
import { webhookSignatures } from '@crowsnest/testing';
import { REPO } from './resources';
import type { CallerName, Line } from './route-table';
import type { Scene } from './scenario';
import { WEBHOOK_SECRET } from './test-environment';

export interface Call {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly token?: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface Operation {
  readonly method: string;
  readonly path: string;
}

export function getOperation([, request]: Line): Operation {
  const [method = '', path = ''] = request.split(' ');
  return { method, path: path.replace(/^R/, REPO) };
}

/** The same for a line of the table and for its operation in the OpenAPI document. */
export function shapeOf({ method, path }: Operation): string {
  return `${method.toUpperCase()} ${path.replace(/\?.*/, '').replace(/\{\w+\}/g, '{}')}`;
}

export function operationsIn(document: { paths: Record<string, object> }): Operation[] {
  return Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => ({ method: method.toUpperCase(), path })),
  );
}

export async function prepare(scene: Scene, line: Line, caller: CallerName): Promise<Call> {
  const [, , { body: template, headers, given = '' } = {}] = line;
  const { method, path } = getOperation(line);
  await scene.fill(given);
  const token = caller === 'nobody' ? undefined : await scene.fill(`{${caller}Token}`);
  const text = typeof template === 'object' ? JSON.stringify(template) : template;
  const body = text && (await scene.fill(text.replace('{myToken}', token ?? '')));
  const signatures =
    caller === 'owner' && path.startsWith('/webhooks/') && webhookSignatures(WEBHOOK_SECRET, body ?? '');
  const call = { method, path: await scene.fill(path), token, body, headers: { ...headers, ...signatures } };
  return path === '/auth/github/callback' ? { ...call, ...(await backFromGithub(scene.grounds.admin.url)) } : call;
}

export async function send(url: string, call: Call): Promise<{ status: number; text: string }> {
  const { method, path, token, body } = call;
  const headers = { ...call.headers, ...(token !== undefined && { authorization: `Bearer ${token}` }) };
  const response = await fetch(url + path, { method, headers, body, redirect: 'manual' });
  if (!response.headers.get('content-type')?.startsWith('text/event-stream'))
    return { status: response.status, text: await response.text() };
  await response.body?.cancel();
  return { status: response.status, text: '' };
}

/** What a browser brings once GitHub has let it through. */
async function backFromGithub(url: string): Promise<Pick<Call, 'path' | 'headers'>> {
  const start = await fetch(`${url}/auth/github`, { redirect: 'manual' });
  const consent = await fetch(start.headers.get('location') ?? '', { redirect: 'manual' });
  const { pathname, search } = new URL(consent.headers.get('location') ?? '');
  return { path: pathname + search, headers: { cookie: start.headers.getSetCookie()[0]?.split(';')[0] ?? '' } };
}
