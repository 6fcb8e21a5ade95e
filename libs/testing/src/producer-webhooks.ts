/** Builds and signs the webhooks of the CI systems other than GitHub, which `FakeGithub` covers. */
import { createHmac, randomUUID } from 'node:crypto';
import type { ProducerName } from '@crowsnest/contracts';

type OtherProducer = Exclude<ProducerName, 'github'>;

interface RunFields {
  readonly repo: string;
  readonly isFailure: boolean;
  readonly branch: string;
  readonly at: string;
}

export const DEFAULT_FINISH_TIME = '2026-12-01T09:30:00Z';
/** The payloads hold this wherever a real one can hold a secret, so that a test can check that it is not stored. */
export const SECRET_VARIABLE = 'a-secret-variable';

const repository = (repo: string): object => ({
  id: repo,
  full_name: repo,
  default_branch: 'main',
  html_url: `https://git.example/${repo}`,
});

/** Run 7 on `main`, in each producer's format. */
const PAYLOADS: Readonly<Record<OtherProducer, (run: RunFields, more?: object) => object>> = {
  gitlab: ({ repo, isFailure, branch, at }, more) => ({
    object_kind: 'pipeline',
    object_attributes: {
      id: 70,
      iid: 7,
      ref: branch,
      tag: false,
      sha: 'abc',
      source: 'push',
      status: isFailure ? 'failed' : 'success',
      finished_at: at,
      variables: [{ key: 'K', value: SECRET_VARIABLE }],
      ...more,
    },
    project: { id: repo, path_with_namespace: repo, default_branch: 'main', web_url: `https://git.example/${repo}` },
    builds: [
      { id: 1, name: 'lint', status: 'failed', allow_failure: true },
      { id: 2, name: 'test', status: isFailure ? 'failed' : 'success', allow_failure: false },
    ],
  }),
  gitea: ({ repo, isFailure, branch, at }, more) => ({
    action: 'completed',
    repository: repository(repo),
    workflow: { id: 'ci.yml', name: 'CI' },
    workflow_run: {
      id: 70,
      run_number: 7,
      run_attempt: 0,
      path: `ci.yml@refs/heads/${branch}`,
      event: 'push',
      head_branch: branch,
      head_sha: 'abc',
      conclusion: isFailure ? 'failure' : 'success',
      completed_at: at,
      ...more,
    },
  }),
  forgejo: ({ repo, isFailure, branch, at }, more) => ({
    action: isFailure ? 'failure' : 'success',
    run: {
      id: 70,
      index_in_repo: 7,
      repository: repository(repo),
      workflow_id: 'ci.yml',
      prettyref: branch,
      commit_sha: 'abc',
      event: 'push',
      status: isFailure ? 'failure' : 'success',
      stopped: at,
      ...more,
    },
  }),
  buildkite: ({ repo, isFailure, branch, at }, more) => ({
    event: 'build.finished',
    pipeline: { id: 'p-1', name: 'CI', repository: `git@git.example:${repo}.git`, default_branch: 'main' },
    build: {
      id: 'b-70',
      number: 7,
      state: isFailure ? 'failed' : 'passed',
      branch,
      commit: 'abc',
      pull_request: null,
      finished_at: at,
      env: { K: SECRET_VARIABLE },
      ...more,
    },
  }),
  circleci: ({ repo, isFailure, branch, at }, more) => ({
    type: 'workflow-completed',
    workflow: { id: `w-${at}`, name: 'CI', status: isFailure ? 'failed' : 'success', stopped_at: at },
    pipeline: {
      number: 7,
      trigger_parameters: {
        git: { checkout_url: `https://me:${SECRET_VARIABLE}@git.example/${repo}.git`, branch, checkout_sha: 'abc' },
      },
      ...more,
    },
  }),
  jenkins: ({ repo, isFailure, branch, at }, more) => ({
    name: 'CI',
    url: 'job/CI/',
    build: {
      number: at === DEFAULT_FINISH_TIME ? 7 : 8,
      phase: 'COMPLETED',
      status: isFailure ? 'FAILURE' : 'SUCCESS',
      timestamp: Date.parse(at),
      scm: { url: `https://git.example/${repo}.git`, branch: `origin/${branch}`, commit: 'abc' },
      parameters: { K: SECRET_VARIABLE },
      log: SECRET_VARIABLE,
      ...more,
    },
  }),
  cdevents: ({ repo, isFailure, branch, at }, more) => ({
    context: { id: randomUUID(), source: '/ci', type: 'dev.cdevents.pipelinerun.finished.0.2.0', timestamp: at },
    subject: { id: 'run-70', content: { pipelineName: 'CI', outcome: isFailure ? 'failure' : 'success', ...more } },
    customData: { repo, branch, commit: 'abc', K: SECRET_VARIABLE },
  }),
};

export const OTHER_PRODUCERS = Object.keys(PAYLOADS) as OtherProducer[];

/** By default the run is a failure on `main`. `more` is merged into the producer's description of the run. */
export function buildWebhookPayload(
  producer: OtherProducer,
  repo: string,
  fields: Partial<RunFields> = {},
  more?: object,
): object {
  return PAYLOADS[producer]({ repo, isFailure: true, branch: 'main', at: DEFAULT_FINISH_TIME, ...fields }, more);
}

/** For Jenkins and CDEvents, `secret` is a producer token. */
export function buildWebhookHeaders(
  producer: OtherProducer,
  body: string,
  secret: string,
  now: Date,
): Record<string, string> {
  const sign = (text: string): string => createHmac('sha256', secret).update(text).digest('hex');
  const seconds = Math.floor(now.getTime() / 1000);
  return {
    gitlab: { 'x-gitlab-event': 'Pipeline Hook', 'x-gitlab-token': secret },
    gitea: { 'x-gitea-event': 'workflow_run', 'x-gitea-signature': sign(body) },
    forgejo: { 'x-forgejo-event': 'action_run_failure', 'x-forgejo-signature': sign(body) },
    buildkite: {
      'x-buildkite-event': 'build.finished',
      'x-buildkite-signature': `timestamp=${seconds},signature=${sign(`${seconds}.${body}`)}`,
    },
    circleci: { 'circleci-signature': `v2=abc,v1=${sign(body)}` },
    jenkins: { authorization: `Basic ${btoa(`jenkins:${secret}`)}` },
    cdevents: { authorization: `Bearer ${secret}` },
  }[producer];
}
