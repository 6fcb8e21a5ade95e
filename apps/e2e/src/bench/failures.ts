import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { scrape, sumMetric, webhookSignatures, type Api } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import type { Call } from './load';

const MAX_DRAIN_MS = 20 * 60_000;

/** Run ids increase, and start above those of any data set that was filled earlier. */
let lastRunId = Date.now() * 1000;

export function getRepoName(number: number): string {
  return `acme/repo-${number}`;
}

/** Each is a run of its own. Rising ids need no look-up among the runs already counted; random ones do. */
export function buildFailure(repo: string, hasRandomId = false): Record<string, string> {
  const runId = hasRandomId ? randomUUID() : String(++lastRunId);
  return {
    repo,
    status: 'failure',
    source: 'github-actions',
    workflowName: 'CI',
    runId,
    runUrl: `https://ci.example/runs/${runId}`,
    message: '3 tests failed',
  };
}

export function buildReport(events: readonly object[]): Call {
  return { path: '/api/v1/events', body: JSON.stringify(events.length === 1 ? events[0] : events) };
}

interface Delivery {
  readonly action: string;
  readonly repository: object;
  readonly workflow_run: { readonly head_repository: object };
}

/** One of GitHub's own example deliveries, of about 20 KB, made into a failure of the given repository. */
export function githubDeliveries(secret: string): (repo: string) => Call {
  const kinds = createRequire(import.meta.url)('@octokit/webhooks-examples') as {
    name: string;
    examples: Delivery[];
  }[];
  const example = kinds
    .find(({ name }) => name === 'workflow_run')
    ?.examples.findLast(({ action }) => action === 'completed');
  if (!example) throw new Error('There is no example of a completed run');
  const identity = { id: '<repo id>', full_name: '<repo>' };
  const run = example.workflow_run;
  const template = JSON.stringify({
    ...example,
    repository: { ...example.repository, ...identity },
    workflow_run: {
      ...run,
      id: '<run>',
      run_number: '<run>',
      conclusion: 'failure',
      updated_at: '<now>',
      head_repository: { ...run.head_repository, ...identity },
    },
  });
  let runNumber = 0;
  return (repo) => {
    const values: Record<string, unknown> = {
      'repo id': 1 + Number(/\d+$/.exec(repo)),
      repo,
      run: ++runNumber,
      now: new Date(),
    };
    const body = template.replace(/"<(repo id|repo|run|now)>"/g, (_, name: string) => JSON.stringify(values[name]));
    const signature = webhookSignatures(secret, body)['x-hub-signature-256'] ?? '';
    const headers = {
      'x-github-event': 'workflow_run',
      'x-github-delivery': randomUUID(),
      'x-hub-signature-256': signature,
    };
    return { path: '/webhooks/github', body, headers };
  };
}

/** Waits until no consumer lags and no outbox holds events. It checks twice, because work moves between them. */
export async function waitUntilIdle(api: Api): Promise<void> {
  const giveUpAt = performance.now() + MAX_DRAIN_MS;
  for (let idleChecks = 0; idleChecks < 2;) {
    if (performance.now() > giveUpAt) throw new Error('The consumers did not catch up');
    const samples = await scrape(api);
    const waiting = Number(sumMetric(samples, 'crowsnest_consumer_lag'));
    idleChecks = waiting === 0 && sumMetric(samples, 'crowsnest_outbox_age_seconds') === 0 ? idleChecks + 1 : 0;
    // A scrape costs the server time, so there are few while much is left.
    await sleep(Math.min(2_000, 20 + waiting / 20));
  }
}
