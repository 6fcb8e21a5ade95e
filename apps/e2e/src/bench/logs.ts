/** Reads a large log with the extractor alone, and through a running server while signed webhooks arrive. */
import { MEGABYTE, type UploadReceipt } from '@crowsnest/contracts';
import { runReadTask } from '@crowsnest/extractor';
import { Cleanup, Installation, seededRandom, type Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { getUsage } from './idle-usage';
import { measureWebhooksDuring, type WebhookLatency } from './webhook-latency';

export interface LogMeasurement {
  /** Of the server's CPU time on all cores, which includes receiving the log and answering the webhooks. */
  readonly megabytesPerCpuSecond: number;
  readonly megabytesPerSecond: number;
  /** The peak of the resident memory, less what it was before. */
  readonly extraMegabytes: number;
  readonly webhookMs: WebhookLatency;
}

const LOG_BYTES = 100 * MEGABYTE;
const ERROR = 'src/cart.c:4:1: error: unknown type name';
const SECRET = randomUUID();
const SAMPLE_INTERVAL_MS = 250;

/** With a folder, the log is made of the `.log` files in it. Otherwise it is made up. */
export function buildLargeLog(folder?: string): Buffer {
  const files = folder
    ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.log'))
    : [];
  const sample = folder ? Buffer.concat(files.map((name) => readFileSync(join(folder, name)))) : makeUpLines();
  return Buffer.concat([Buffer.alloc(LOG_BYTES, sample), Buffer.from(`\n${ERROR}\n`)]);
}

/** One line in ten looks like trouble, as in real logs. */
function makeUpLines(): Buffer {
  const random = seededRandom(1);
  const lines = Array.from({ length: 10_000 }, (_, index) => {
    const usual = [
      `\x1b[32m✓\x1b[0m keeps order ${index} in the cart (${index % 90} ms)`,
      `[INFO] Compiling module-${index} to /build/target/classes`,
    ];
    const text = random() < 0.1 ? `WARN could not reach cache ${index}: the entry is missing` : usual[index % 2];
    return `2026-12-01T09:30:00.1234567Z ${text}\n`;
  });
  return Buffer.from(lines.join(''));
}

/** Returns megabytes for each second of CPU time, the garbage collector's threads included. */
export async function measureExtractor(log: Buffer): Promise<number> {
  const before = process.cpuUsage();
  await runReadTask({ kind: 'log', options: {} }, [log]);
  const { user, system } = process.cpuUsage(before);
  return log.length / MEGABYTE / ((user + system) / 1e6);
}

export function measureLogUpload(log: Buffer): Promise<LogMeasurement> {
  return Cleanup.around(async (cleanup) => {
    const { api } = await new Installation(cleanup, { CROWSNEST_GITHUB_WEBHOOK_SECRET: SECRET }).up();
    const { result, webhookMs } = await measureWebhooksDuring(api, SECRET, () => timeUpload(api, log));
    return { ...result, webhookMs };
  });
}

/** `fetch` would first copy the log, and this process could meanwhile not time the webhooks. */
async function uploadLog({ url, token }: Api, log: Buffer): Promise<UploadReceipt> {
  const headers = { authorization: `Bearer ${token}` };
  const { body } = await request(`${url}/api/v1/logs?repo=acme/api&runId=1`, { method: 'POST', headers, body: log });
  return (await body.json()) as UploadReceipt;
}

async function timeUpload(api: Api, log: Buffer): Promise<Omit<LogMeasurement, 'webhookMs'>> {
  const before = await getUsage(api);
  const startedAt = performance.now();
  let seconds: number | undefined;
  const upload = uploadLog(api, log).finally(() => (seconds = (performance.now() - startedAt) / 1000));
  let peakMegabytes = before.megabytes;
  while (seconds === undefined) {
    peakMegabytes = Math.max(peakMegabytes, (await getUsage(api)).megabytes);
    await sleep(SAMPLE_INTERVAL_MS);
  }
  if (!(await upload).headline) throw new Error('The log was not explained');
  const cpuSeconds = (await getUsage(api)).cpuSeconds - before.cpuSeconds;
  const megabytes = log.length / MEGABYTE;
  return {
    megabytesPerCpuSecond: megabytes / cpuSeconds,
    megabytesPerSecond: megabytes / seconds,
    extraMegabytes: peakMegabytes - before.megabytes,
  };
}
