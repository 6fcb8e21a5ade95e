import { sendGithubWebhook, WEBHOOK_SAMPLES, type Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { describeTarget, getSpread, percentile, printResult, rounded } from './statistics';

/** The 99th percentile of the time to answer a webhook, in milliseconds. */
export type WebhookLatency = Readonly<Record<'idle' | 'busy', number>>;

const INTERVAL_MS = 20;
const WARM_UP_MS = 5_000;
const IDLE_MS = 5_000;
const TARGET_RATIO = 3;

/** Sends webhooks to the idle server, and then during the work. */
export async function measureWebhooksDuring<Result>(
  api: Api,
  secret: string,
  work: () => Promise<Result>,
  payload: object = WEBHOOK_SAMPLES.github.payload,
): Promise<{ result: Result; webhookMs: WebhookLatency }> {
  const send = async (): Promise<number> => {
    const sentAt = performance.now();
    const { status } = await sendGithubWebhook(api, secret, payload);
    if (status !== 202) throw new Error(`A webhook was answered with ${status}`);
    return performance.now() - sentAt;
  };
  await measureUntil(send, sleep(WARM_UP_MS));
  const idle = await measureUntil(send, sleep(IDLE_MS));
  const working = work();
  const busy = await measureUntil(send, working);
  return { result: await working, webhookMs: { idle, busy } };
}

export function printWebhookLatency(runs: readonly { webhookMs: WebhookLatency }[]): void {
  const idle = getSpread(runs.map(({ webhookMs }) => webhookMs.idle));
  const busy = getSpread(runs.map(({ webhookMs }) => webhookMs.busy));
  const ratio = busy.median / idle.median;
  printResult("  a webhook's 99th percentile before", idle, ' ms');
  printResult(
    '  and meanwhile',
    busy,
    ' ms',
    `${rounded(ratio)} times as long`,
    describeTarget(`within ${TARGET_RATIO} times`, ratio <= TARGET_RATIO),
  );
}

/** Sends at a fixed rate, without waiting for answers, so that a stall counts for every webhook that it delays. */
async function measureUntil(send: () => Promise<number>, end: Promise<unknown>): Promise<number> {
  const latencies: Promise<number>[] = [];
  const timer = setInterval(() => latencies.push(send()), INTERVAL_MS);
  await end.finally(() => clearInterval(timer));
  return percentile(await Promise.all(latencies), 0.99);
}
