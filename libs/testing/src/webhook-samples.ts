import type { ProducerName } from '@crowsnest/contracts';
import { createHmac } from 'node:crypto';

export interface WebhookSample {
  /** The headers that name the kind of event. */
  readonly headers: Readonly<Record<string, string>>;
  readonly payload: object;
}

const AT = '2026-12-01T09:30:00Z';
const PAGE = 'https://git.example/acme/api';
const repository = { id: 7, full_name: 'acme/api', default_branch: 'main', html_url: PAGE };
const workflowRun = {
  id: 70,
  workflow_id: 3,
  run_number: 7,
  run_attempt: 1,
  name: 'CI',
  path: 'ci.yml@refs/heads/main',
  display_title: 'Fix it',
  event: 'push',
  status: 'completed',
  conclusion: 'failure',
  updated_at: AT,
  html_url: `${PAGE}/actions/runs/70`,
  head_branch: 'main',
  head_sha: 'abc',
  head_repository: { id: 7 },
};

/** A failure on the default branch of `acme/api`, with the fields that each reader looks at. */
export const WEBHOOK_SAMPLES: Readonly<Record<ProducerName, WebhookSample>> = {
  github: {
    headers: { 'x-github-event': 'workflow_run' },
    payload: { action: 'completed', repository, workflow: { name: 'CI' }, workflow_run: workflowRun },
  },
  gitlab: {
    headers: { 'x-gitlab-event': 'Pipeline Hook' },
    payload: {
      object_kind: 'pipeline',
      project: { id: 7, path_with_namespace: 'acme/api', default_branch: 'main', web_url: PAGE },
      commit: { message: 'Fix it\n\nFor good.' },
      builds: [{ id: 2, name: 'test', status: 'failed', allow_failure: false }],
      object_attributes: {
        id: 70,
        iid: 7,
        url: `${PAGE}/-/pipelines/70`,
        ref: 'main',
        tag: false,
        sha: 'abc',
        source: 'push',
        status: 'failed',
        finished_at: '2026-12-01 09:30:00 UTC',
      },
    },
  },
  gitea: {
    headers: { 'x-gitea-event': 'workflow_run' },
    payload: {
      action: 'completed',
      repository,
      workflow: { id: 'ci.yml', name: 'CI' },
      workflow_run: { ...workflowRun, completed_at: AT },
    },
  },
  forgejo: {
    headers: { 'x-forgejo-event': 'action_run_failure' },
    payload: {
      run: {
        id: 70,
        repository,
        workflow_id: 'ci.yml',
        index_in_repo: 7,
        title: 'Fix it',
        prettyref: 'main',
        html_url: `${PAGE}/actions/runs/7`,
        commit_sha: 'abc',
        event: 'push',
        trigger_event: 'push',
        is_fork_pull_request: false,
        status: 'failure',
        stopped: AT,
      },
    },
  },
  buildkite: {
    headers: { 'x-buildkite-event': 'build.finished' },
    payload: {
      event: 'build.finished',
      pipeline: { id: 'p-1', name: 'CI', repository: 'git@git.example:acme/api.git', default_branch: 'main' },
      build: {
        id: 'b-70',
        number: 7,
        state: 'failed',
        blocked: false,
        web_url: 'https://ci.example/builds/7',
        message: 'Fix it',
        branch: 'main',
        tag: null,
        commit: 'abc',
        source: 'webhook',
        pull_request: null,
        finished_at: AT,
      },
    },
  },
  circleci: {
    headers: { 'circleci-event-type': 'workflow-completed' },
    payload: {
      type: 'workflow-completed',
      happened_at: AT,
      workflow: { id: 'w-70', name: 'CI', url: 'https://ci.example/w-70', status: 'failed', stopped_at: AT },
      pipeline: {
        number: 7,
        trigger: { type: 'webhook' },
        vcs: { target_repository_url: PAGE, branch: 'main', revision: 'abc', commit: { subject: 'Fix it' } },
        trigger_parameters: { git: { checkout_url: `${PAGE}.git`, branch: 'main', checkout_sha: 'abc' } },
      },
    },
  },
  jenkins: {
    headers: {},
    payload: {
      name: 'CI',
      url: 'job/acme/job/CI/',
      build: {
        number: 7,
        phase: 'COMPLETED',
        status: 'FAILURE',
        full_url: 'https://ci.example/job/CI/7/',
        timestamp: Date.parse(AT),
        scm: { url: `${PAGE}.git`, branch: 'origin/main', commit: 'abc' },
      },
    },
  },
  cdevents: {
    headers: {},
    payload: {
      context: { id: 'e-1', source: '/ci', type: 'dev.cdevents.pipelinerun.finished.0.2.0', timestamp: AT },
      subject: {
        id: 'run-70',
        content: { pipelineName: 'CI', url: 'https://ci.example/70', outcome: 'failure', errors: '3 tests failed' },
      },
      customData: { repo: 'acme/api', branch: 'main', defaultBranch: 'main', commit: 'abc' },
    },
  },
};

/** Returns the headers with which each producer proves that it knows the secret. */
export function webhookSignatures(secret: string, body: string): Record<string, string> {
  const hex = createHmac('sha256', secret).update(body).digest('hex');
  return {
    'x-hub-signature-256': `sha256=${hex}`,
    'x-gitlab-token': secret,
    'x-gitea-signature': hex,
    'x-forgejo-signature': hex,
    'x-buildkite-token': secret,
    'circleci-signature': `v1=${hex}`,
  };
}
