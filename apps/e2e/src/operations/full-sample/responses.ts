/** Records the API's responses for a data set, and repeats the requests later. */
import type { Api } from '@crowsnest/testing';
import { waitForResponse } from './context';

export interface SampleRequest {
  readonly path: string;
  /** The caller's credentials. Without this field, the caller is the admin. */
  readonly headers?: Readonly<Record<string, string>>;
  /** By default, 200. */
  readonly status?: number;
}

export interface SampleResponse extends SampleRequest {
  /** Only JSON is recorded, because a later release may draw an image or lay out a feed differently. */
  readonly body?: unknown;
}

/** By path, the fields that change with time, or because the hosts are unreachable when a data set is opened. */
const CHANGING_FIELDS: readonly (readonly [RegExp, readonly string[]])[] = [
  [/./, ['ageSeconds', 'lastUsedAt']],
  [/\/watches/, ['status', 'error', 'failingSince', 'lastPolledAt', 'isStale']],
  [/\/mirror/, ['status', 'error', 'syncedAt']],
  [/\/deliveries\?status=pending/, ['attempts', 'error', 'lastAttemptAt', 'nextAttemptAt']],
  [/\/(stats|fleet)/, ['seconds', 'warnings']],
];

function omitChangingFields(path: string, body: unknown): unknown {
  const names = CHANGING_FIELDS.flatMap(([pattern, fields]) => (pattern.test(path) ? fields : []));
  return JSON.parse(JSON.stringify(body, (name, value: unknown) => (names.includes(name) ? undefined : value)));
}

export async function readResponses(admin: Api, requests: readonly SampleRequest[]): Promise<SampleResponse[]> {
  const responses: SampleResponse[] = [];
  for (const { path, headers } of requests) {
    // A data set has no search index, so the product builds one when it starts.
    if (path.startsWith('/api/v1/search?')) await waitForResponse(admin, path, { isIndexComplete: true });
    const { status, body } = await (headers ? admin.as(undefined) : admin).get(path, headers);
    responses.push({ path, headers, status, body });
  }
  return responses;
}

/** Throws if a response has another status than its request names, or is an empty list, which would prove nothing. */
export async function recordResponses(admin: Api, requests: readonly SampleRequest[]): Promise<SampleResponse[]> {
  const responses = await readResponses(admin, requests);
  const unexpected = responses.filter(
    ({ status, body }, index) =>
      status !== (requests[index]?.status ?? 200) || /^\[\]$|^\{"items":\[\]/.test(JSON.stringify(body)),
  );
  if (unexpected.length > 0) throw new Error(`Unexpected responses: ${JSON.stringify(unexpected)}`);
  return responses.map(({ body, ...response }) =>
    response.status === 200 && typeof body === 'object'
      ? { ...response, body: omitChangingFields(response.path, body) }
      : response,
  );
}
