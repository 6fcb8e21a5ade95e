import { timeoutSignal } from '@crowsnest/utils';
import { EnvHttpProxyAgent, request, type Dispatcher } from 'undici';
import { percentDecoded } from '../channels/addresses';
import { guardedLookup } from './guarded-lookup';
import { outcomeOfError, TIMEOUT_MS, type Outcome } from './outcome';

const USUAL_PAUSE_MS = 5_000;
const MAX_REPLY_BYTES = 4_096;

let dispatcher: EnvHttpProxyAgent | undefined;

/** Only 2xx succeeds, and a redirect is not followed. */
export async function postJson(
  url: URL,
  body: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<Outcome> {
  dispatcher ??= new EnvHttpProxyAgent({ connect: { lookup: guardedLookup } });
  const login =
    (url.username || url.password) &&
    Buffer.from(`${percentDecoded(url.username)}:${percentDecoded(url.password)}`).toString('base64');
  try {
    const answer = await request(url.origin + url.pathname + url.search, {
      dispatcher,
      method: 'POST',
      body,
      headers: {
        'content-type': 'application/json',
        'user-agent': 'crowsnest',
        ...(login && { authorization: `Basic ${login}` }),
        ...headers,
      },
      signal: timeoutSignal(TIMEOUT_MS, signal),
    });
    const { statusCode: status } = answer;
    const reply = await startOf(answer.body).catch(() => '');
    if (status >= 200 && status < 300) return {};
    const retryAfterMs =
      pauseAskedFor(answer.headers['retry-after']?.toString(), reply) ?? (status === 429 ? USUAL_PAUSE_MS : undefined);
    const remark = status >= 300 && status < 400 ? ', and redirects are not followed' : '';
    return {
      error: `It answered ${status}${remark}`,
      retryAfterMs,
      isThrottled: status === 429,
      isGone: status === 410,
    };
  } catch (error) {
    return outcomeOfError(error);
  }
}

async function startOf(body: Dispatcher.ResponseData['body']): Promise<string> {
  let text = '';
  for await (const chunk of body) if ((text += String(chunk)).length > MAX_REPLY_BYTES) break;
  return text;
}

/** Discord says it in the body, more exactly than in the header. */
function pauseAskedFor(header: string | undefined, reply: string): number | undefined {
  const seconds = /"retry_after"\s*:\s*([\d.]+)/.exec(reply)?.[1] ?? header;
  const milliseconds = /^[\d.]+$/.test(seconds ?? '') ? 1000 * Number(seconds) : Date.parse(seconds ?? '') - Date.now();
  return milliseconds >= 0 ? Math.ceil(milliseconds) : undefined;
}
