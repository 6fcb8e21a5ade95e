import { eventually, sendGithubWebhook } from '@crowsnest/testing';
import { WEBHOOK_SECRET } from '../../route-access/test-environment';
import { send, waitForResponse, type SampleContext, type SampleRequests } from './context';

/** The owner whose installation of the GitHub App starts a watch. */
export const APP_OWNER = 'installed';

/** Creates what comes from GitHub's and GitLab's CI: watches, derived teams, fetched logs, webhooks and re-runs. */
export async function fillWatches(context: SampleContext): Promise<SampleRequests> {
  const { admin, github, githubApp, gitlab } = context;
  const jobs = [{ name: 'build', conclusion: 'failure', step: 'Compile', log: 'make\nerror: no such target\n' }];
  github.addRun(github.addRepo({ name: 'watched/app', files: { CODEOWNERS: '* @watched/apps\n' } }), 'failure', {
    jobs,
  });
  await send(admin, 'POST', '/api/v1/watches', { target: 'watched', teamFrom: ['codeowners'] });

  gitlab.addPipeline(gitlab.addProject('lab/service', { topics: ['team-services'] }), 'failed', {
    jobs: [{ name: 'test', status: 'failed', trace: 'pytest\nValueError: no currency\n' }],
  });
  await send(admin, 'POST', '/api/v1/watches', { target: 'gitlab:lab', teamFrom: ['topic:team-'] });

  github.addRun(github.addRepo({ name: `${APP_OWNER}/site` }), 'success');
  await sendGithubWebhook(admin, WEBHOOK_SECRET, githubApp.webhookPayload('created', githubApp.install(APP_OWNER)), {
    'x-github-event': 'installation',
  });

  const reruns = await rerunCause(context);
  for (const [repo, team] of Object.entries({ 'watched/app': 'apps', 'lab/service': 'services' })) {
    await waitForResponse(admin, `/api/v1/tickets?repo=${repo}`, { items: [{ team }] });
    await waitForResponse(admin, `/api/v1/diagnoses?repo=${repo}`, { items: [{ repo }] });
    await admin.waitForDiscussedTicket(repo);
  }
  await waitForResponse(admin, '/api/v1/watches', {
    items: ['watched', 'gitlab:lab', APP_OWNER].map((target) => ({ target: `${target}/*`, status: 'ok' })),
  });
  return [
    '/api/v1/watches',
    '/api/v1/policy?repo=watched/app',
    '/api/v1/policy?repo=lab/service',
    '/api/v1/deliveries?repo=fleet/a',
    ...reruns,
  ];
}

/** One of the re-runs is refused, and the others start. */
async function rerunCause({ admin, github }: SampleContext): Promise<string[]> {
  await send(admin, 'PUT', '/api/v1/policy?repo=fleet/*', { allowReruns: true });
  const log = 'Installing\ncurl: (6) Could not resolve host: packages.fleet.example\n';
  for (const name of ['fleet/a', 'fleet/b', 'fleet/c']) {
    const repo = github.addRepo({ name, isReadOnly: name === 'fleet/c' });
    const run = github.addRun(repo, 'failure', { jobs: [{ name: 'build', conclusion: 'failure', log }] });
    await sendGithubWebhook(admin, WEBHOOK_SECRET, github.webhookPayload(repo, run));
    await admin.waitForDiscussedTicket(name);
  }
  const ticket = await eventually(async () => {
    const tickets = await admin.tickets('owner=fleet');
    if (tickets.some(({ diagnosis }) => !diagnosis?.causeId)) throw new Error('The tickets are not all in a cause');
    return admin.waitForTicket('fleet/a');
  });
  const path = `/api/v1/causes/${ticket.diagnosis?.causeId}/reruns`;
  await eventually(() => send(admin, 'POST', path, { confirm: true }));
  await waitForResponse(admin, path, { items: [{ status: 'started' }, { status: 'started' }, { status: 'refused' }] });
  return [path, `/api/v1/tickets/${ticket.id}/reruns`];
}
