import { ROUTES, type Ticket } from '@crowsnest/contracts';
import { DAY_MS, groupBy, sleep } from '@crowsnest/utils';
import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import type { ApiClient } from '../client/api-client';
import { OWNER, PRIORITIES_BY_REPO, TEAMS, type DemoRun, type Fleet } from './fleet';
import { buildLog, buildReport } from './logs';
import { callGithubApi, LOGINS, type DemoClients } from './seed-content';

const MAX_POLLS = 600;

export async function seedPolicy(admin: ApiClient): Promise<void> {
  await admin.call(ROUTES.putPolicy, {
    query: { repo: `${OWNER}/*` },
    body: { autoResolve: true, ignoreWorkflows: ['Stale*'] },
  });
  await admin.call(ROUTES.createLogRule, {
    body: { pattern: 'exceeded its progress deadline', title: 'The rollout is stuck', category: 'infrastructure' },
  });
  for (const [team, repos] of Object.entries(TEAMS)) {
    for (const name of repos)
      await admin.call(ROUTES.putPolicy, {
        query: { repo: `${OWNER}/${name}` },
        body: { team, priority: PRIORITIES_BY_REPO[name] },
      });
  }
}

export async function seedTickets({ admin, onCall, reviewer }: DemoClients, fleet: Fleet): Promise<void> {
  const runs = fleet.pastRuns(Date.now());
  const byRepo = groupBy(runs, ({ event }) => event.repo).values();
  await pMap(byRepo, (repoRuns) => pMap(repoRuns, (run) => uploadFiles(admin, run), { concurrency: 1 }));
  for (const batch of chunk(runs, 500))
    await admin.call(ROUTES.reportEvents, { body: batch.map(({ event }) => event) });
  await admin.call(ROUTES.reportEvents, { body: { repo: `${OWNER}/auth`, status: 'cancelled', workflowName: 'CI' } });

  const [checkout, gateway, terraform] = await Promise.all(
    ['checkout', 'gateway', 'terraform'].map((name) => waitForDiscussion(admin, name)),
  );
  await onCall.call(ROUTES.updateTicket, { id: checkout?.id, body: { assignee: LOGINS.onCall } });
  await reviewer.call(ROUTES.updateTicket, { id: gateway?.id, body: { assignee: LOGINS.reviewer } });
  await admin.call(ROUTES.updateTicket, {
    id: terraform?.id,
    body: { snoozedUntil: new Date(Date.now() + 2 * DAY_MS).toISOString() },
  });
  const issue = getIssuePath(checkout);
  await callGithubApi(onCall, 'POST', `${issue}/comments`, {
    body: 'It began with the rounding change. I am reverting it, and will try again with a test for `0.005`.',
  });
  await callGithubApi(reviewer, 'POST', `${issue}/comments`, {
    body: 'Thanks. **Deploys are on hold** until this is green.',
  });
  await callGithubApi(reviewer, 'POST', `${issue}/reactions`, { content: 'eyes' });
}

export async function uploadFiles(admin: ApiClient, { event, failure }: DemoRun): Promise<void> {
  if (!failure) return;
  const { repo, source, workflowName, runId, runAttempt, commit, status } = event;
  const query = { repo, source, workflowName, runId, runAttempt, job: 'build' };
  if (status === 'failure') await admin.call(ROUTES.uploadLog, { query, body: Buffer.from(buildLog(failure)) });
  if (!failure.tests) return;
  const body = buildReport(failure, status === 'failure' ? 'failed' : 'passed');
  await admin.call(ROUTES.uploadTestReport, { query: { ...query, commit }, body });
}

async function waitForDiscussion(admin: ApiClient, name: string): Promise<Ticket | undefined> {
  for (let attempt = 0; attempt < MAX_POLLS; attempt++) {
    const [ticket] = await admin.list(ROUTES.listTickets, { repo: `${OWNER}/${name}` });
    // People's comments should follow the one about the latest episode.
    if (ticket?.discussion && ticket.redSince && (await countComments(admin, ticket)) >= (ticket.episode?.number ?? 0))
      return ticket;
    await sleep(100);
  }
  return undefined;
}

function getIssuePath(ticket: Ticket | undefined): string {
  return `/repos/${ticket?.discussion?.repo}/issues/${ticket?.discussion?.number}`;
}

async function countComments(admin: ApiClient, ticket: Ticket): Promise<number> {
  return ((await callGithubApi(admin, 'GET', getIssuePath(ticket))) as { comments: number }).comments;
}
