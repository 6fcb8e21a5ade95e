import { sign } from '@octokit/webhooks-methods';
import type { Api, ApiResponse } from './api';

/** Sends a webhook as GitHub does, signed by GitHub's own library. */
export async function sendGithubWebhook(
  api: Api,
  secret: string,
  payload: object | string,
  headers: Record<string, string> = {},
): Promise<ApiResponse> {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  return api.as(undefined).post('/webhooks/github', body, {
    'x-github-event': 'workflow_run',
    'x-hub-signature-256': await sign(secret, body),
    ...headers,
  });
}
