import { SetupError } from '@crowsnest/utils';
import { z } from 'zod';
import { DataFolder } from './data-folder';
import type { Environment } from './env-file';
import { localUrl, locationFields, parseEnvironment, token, webUrl } from './fields';

export interface ClientSettings {
  readonly url: string;
  readonly token: string;
}

const serverFields = z.object({ CROWSNEST_URL: webUrl.optional(), CROWSNEST_TOKEN: token.optional() });
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function readClientSettings(environment: Environment): ClientSettings {
  const { CROWSNEST_URL: givenUrl, CROWSNEST_TOKEN: givenToken } = parseEnvironment(serverFields, environment);
  // In a CI job, `HOST` and `PORT` may belong to something else, so they are read only when needed.
  if (givenUrl && givenToken) return { url: givenUrl, token: givenToken };

  const local = parseEnvironment(z.object(locationFields), environment);
  const folder = new DataFolder(local.CROWSNEST_DATA_DIR);
  const running = folder.readRunningServer();
  const url = givenUrl ?? running?.url ?? localUrl(local.HOST, local.PORT);
  if (givenToken) return { url, token: givenToken };

  const isLocal = !givenUrl || url === running?.url || LOOPBACK.test(new URL(url).hostname);
  if (!isLocal) throw new SetupError('Set CROWSNEST_TOKEN: the local admin token is not sent to other machines.');

  const localToken =
    (url === running?.url ? running.token : undefined) ??
    local.CROWSNEST_ADMIN_TOKEN ??
    folder.readSecret('admin-token') ??
    running?.token;
  if (localToken) return { url, token: localToken };
  throw new SetupError(
    `There is no token in ${folder.path}. Start Crowsnest first, or set CROWSNEST_URL and CROWSNEST_TOKEN.`,
  );
}
