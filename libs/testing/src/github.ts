import { sign } from '@octokit/webhooks-methods';
import type { Answer, Api } from './api';

/** Sends a webhook as GitHub does, signed by GitHub's own library. */
export async function deliver(
  api: Api,
  secret: string,
  payload: object | string,
  headers: Record<string, string> = {},
): Promise<Answer> {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  return api.as(undefined).post('/webhooks/github', body, {
    'x-github-event': 'workflow_run',
    'x-hub-signature-256': await sign(secret, body),
    ...headers,
  });
}
