import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  Cleanup,
  createTempFolder,
  eventually,
  FakeGithub,
  FakeReceiver,
  Installation,
  scrape,
} from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { parse } from 'yaml';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const RULES = resolve('docker/alerts.yml');
const rules = parse(readFileSync(RULES, 'utf8')).groups[0].rules;

function promtool(args, input) {
  const { error, status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  if (error) throw new Error(`This needs Prometheus's promtool: ${error.message}`);
  return status === 0 ? 'fine' : stdout + stderr;
}

const RUNS = 'service="tickets", topic="workflow-runs"';
const ANSWERS = 'crowsnest_requests_total{service="gateway", route="/api/v1/events"';

/** Where each series starts, and what it gains in a minute. */
const HEALTHY = {
  'up{job="crowsnest"}': '1+0',
  crowsnest_ready: '1+0',
  [`${ANSWERS}, status="202"}`]: '0+100',
  [`${ANSWERS}, status="503"}`]: '0+1',
  [`crowsnest_consumer_lag{${RUNS}}`]: '20+0',
  [`crowsnest_events_total{${RUNS}, outcome="applied"}`]: '0+100',
  [`crowsnest_dead_letter_streak{${RUNS}}`]: '3+0',
  'crowsnest_outbox_age_seconds{service="tickets"}': '2+0',
  crowsnest_dead_letters: '0+0',
  'crowsnest_messages_total{kind="slack", outcome="failed"}': '4+0',
  crowsnest_github_quota_remaining: '2500+0',
  crowsnest_github_quota_limit: '5000+0',
  crowsnest_disk_free_bytes: '5000000000+0',
};

const FAILURE_SERIES = {
  CrowsnestDown: { 'up{job="crowsnest"}': '0+0' },
  CrowsnestNotReady: { crowsnest_ready: '0+0' },
  CrowsnestAnswersErrors: { [`${ANSWERS}, status="503"}`]: '0+10' },
  CrowsnestConsumerStuck: { [`crowsnest_events_total{${RUNS}, outcome="applied"}`]: '7+0' },
  CrowsnestConsumerBehind: { [`crowsnest_consumer_lag{${RUNS}}`]: '0+2000' },
  CrowsnestOutboxOld: { 'crowsnest_outbox_age_seconds{service="tickets"}': '0+60' },
  CrowsnestDeadLetterStreak: { [`crowsnest_dead_letter_streak{${RUNS}}`]: '100+0' },
  CrowsnestDeadLettersWait: { crowsnest_dead_letters: '1+0' },
  CrowsnestMessagesFail: { 'crowsnest_messages_total{kind="slack", outcome="failed"}': '0+1' },
  CrowsnestGithubQuotaLow: { crowsnest_github_quota_remaining: '400+0' },
  CrowsnestDiskLow: { crowsnest_disk_free_bytes: '500000000+0' },
};

function checkFiring(series, alerts) {
  const file = join(createTempFolder(cleanup), 'test.json');
  const test = {
    interval: '1m',
    input_series: Object.entries(series).map(([name, values]) => ({ series: name, values: `${values}x70` })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: '70m',
        exp_samples: alerts.map((alert) => ({ labels: `{alertname="${alert}"}`, value: 1 })),
      },
    ],
  };
  writeFileSync(file, JSON.stringify({ rule_files: [RULES], tests: [test] }));
  return promtool(['test', 'rules', file]);
}

describe('the alert rules', () => {
  it('are well formed, and do not fire on a healthy installation', () => {
    expect(promtool(['check', 'rules', RULES])).toBe('fine');
    expect(checkFiring(HEALTHY, [])).toBe('fine');
  });

  it.each(rules.map(({ alert }) => alert))('%s fires for its failure, and no other alert does', (alert) => {
    expect(checkFiring({ ...HEALTHY, ...FAILURE_SERIES[alert] }, [alert])).toBe('fine');
  });

  it('read only metrics that the product has, and promtool accepts them', async () => {
    const [github, receiver] = [await FakeGithub.start(cleanup), await FakeReceiver.start(cleanup)];
    const api = await new Installation(cleanup, { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token }).start();
    await api.post('/api/v1/channels', { kind: 'webhook', url: receiver.url });
    await api.post('/api/v1/watches', { target: 'acme/api' });
    await api.report({ repo: 'acme/api', status: 'failure' });

    const wanted = rules.flatMap(({ expr }) => expr.match(/crowsnest_\w+/g) ?? []);
    await eventually(async () => {
      const shown = new Set((await scrape(api)).map(({ name }) => name));
      expect(wanted.filter((name) => !shown.has(name))).toEqual([]);
    });
    expect(promtool(['check', 'metrics'], (await api.get('/metrics')).body)).toBe('fine');
  });
});
