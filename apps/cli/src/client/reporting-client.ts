import { readClientSettings, readJobTokenSettings, type JobTokenSettings } from '@crowsnest/settings';
import { backoffMs, errorMessage, SetupError, sleep } from '@crowsnest/utils';
import * as z from 'zod';
import { CliError, ExitCode } from '../output/cli-error';
import { ApiClient, toExitCode } from './api-client';

const MAX_ATTEMPTS = 3;
const TIMEOUT_MS = 10_000;
const PERMISSION_HINT =
  "To use the job's own token instead, set CROWSNEST_URL and give the job the permission `id-token: write`.";

const tokenResponseSchema = z.object({ value: z.string().regex(/^[\w.-]+$/) });

/**
 * Inside GitHub Actions, it uses the job's own OIDC token if there is no other. That expires within minutes, so create
 * a client for each request.
 */
export async function createReportingClient(): Promise<ApiClient> {
  try {
    return new ApiClient(readClientSettings(process.env));
  } catch (error) {
    if (!(error instanceof SetupError) || process.env.CROWSNEST_TOKEN?.trim()) throw error;
    const settings = readJobTokenSettings(process.env);
    if (settings) return new ApiClient({ url: settings.url, token: await fetchJobToken(settings) });
    throw process.env.GITHUB_ACTIONS === 'true' ? new SetupError(`${error.message} ${PERMISSION_HINT}`) : error;
  }
}

async function fetchJobToken(settings: JobTokenSettings): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const result = await requestToken(settings).catch((error: unknown) =>
      toError(ExitCode.unavailable, errorMessage((error as Error).cause ?? error)),
    );
    if (typeof result === 'string') return result;
    if (result.exitCode !== ExitCode.unavailable || attempt === MAX_ATTEMPTS) throw result;
    await sleep(backoffMs(attempt, 400));
  }
}

async function requestToken({ requestUrl, requestToken, audience }: JobTokenSettings): Promise<string | CliError> {
  const url = new URL(requestUrl);
  url.searchParams.set('audience', audience);
  const headers = { authorization: `Bearer ${requestToken}` };
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const body: unknown = await response.json().catch(() => undefined);
  if (!response.ok) return toError(toExitCode(response.status), `it answered ${response.status}`);
  return tokenResponseSchema.safeParse(body).data?.value ?? toError(ExitCode.unavailable, 'its answer has no token');
}

function toError(exitCode: CliError['exitCode'], reason: string): CliError {
  return new CliError(exitCode, `Cannot get the job's OIDC token from GitHub Actions: ${reason}.`);
}
