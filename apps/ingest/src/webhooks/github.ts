import { parseOrRefuse, refusalOf, SOURCES, type PlainEvent, type Verdict } from '@crowsnest/contracts';
import { z } from 'zod';
import { readEvent } from '../reports/read-event';
import { isWatchedBranch } from './branches';

const id = z.union([z.number(), z.string()], { error: 'must be an id' }).transform(String);
const text = z.string().nullish();

const deliverySchema = z.object({
  repository: z.object({ id: id.nullish(), full_name: z.string(), default_branch: text, html_url: text }),
  workflow: z.object({ name: text }).nullish(),
  workflow_run: z.object({
    id,
    workflow_id: id.nullish(),
    run_number: z.int().nullish(),
    run_attempt: z.int().nullish(),
    name: text,
    path: text,
    display_title: text,
    event: text,
    conclusion: text,
    html_url: text,
    head_branch: text,
    head_sha: text,
    head_repository: z.object({ id: id.nullish() }).nullish(),
    updated_at: text,
  }),
});
type Delivery = z.infer<typeof deliverySchema>;

const VERDICTS = new Map<unknown, { status: Verdict; verb: string }>([
  ['success', { status: 'success', verb: 'passed' }],
  ['failure', { status: 'failure', verb: 'failed' }],
  ['timed_out', { status: 'failure', verb: 'timed out' }],
  ['startup_failure', { status: 'failure', verb: 'failed to start' }],
]);

/** These count whatever branch or tag they name. */
const ALWAYS_COUNTED = new Set<unknown>(['schedule', 'release']);

/** Reads the payload of a `workflow_run` delivery. */
export function readWorkflowRun(payload: object, branchPatterns: readonly string[]): PlainEvent | { ignored: string } {
  const { action } = parseOrRefuse(z.object({ action: z.string() }), payload);
  if (action !== 'completed') return { ignored: 'The run has not completed yet.' };

  const delivery = parseOrRefuse(deliverySchema, payload);
  const { repository, workflow, workflow_run: run } = delivery;
  const reason = reasonToIgnore(delivery, branchPatterns);
  if (reason) return { ignored: reason };
  const verdict = VERDICTS.get(run.conclusion);
  if (!verdict) return { ignored: `The run has no verdict: its conclusion is ${run.conclusion ?? 'null'}.` };

  // The run's own name can differ from run to run, so it is only a fallback.
  const workflowName = workflow?.name || run.name || run.path;
  const headline = `${workflowName ?? 'A workflow'} ${verdict.verb}${run.head_branch ? ` on ${run.head_branch}` : ''}`;
  const read = readEvent({
    repo: repository.full_name,
    repoId: repository.id,
    repoHost: repository.html_url && URL.canParse(repository.html_url) ? new URL(repository.html_url).hostname : null,
    status: verdict.status,
    source: SOURCES.githubActions,
    workflowId: run.workflow_id,
    workflowName,
    runId: run.id,
    runAttempt: run.run_attempt,
    runNumber: run.run_number,
    runUrl: run.html_url,
    message: run.display_title && run.display_title !== workflowName ? `${headline}: ${run.display_title}` : headline,
    branch: run.head_branch,
    commit: run.head_sha,
    finishedAt: run.updated_at,
  });
  if (read.faults) throw refusalOf(read.faults);
  return read.value;
}

function reasonToIgnore({ repository, workflow_run: run }: Delivery, patterns: readonly string[]): string | undefined {
  // Before the branch, because a fork's pull request can come from its own `main`.
  const origin = run.head_repository?.id;
  if (run.event?.startsWith('pull_request')) return 'The run is for a pull request.';
  if (origin && repository.id && origin !== repository.id) return 'The run is for a fork.';
  if (run.event === 'merge_group') return 'The run is for a merge queue.';
  if (run.event === 'dynamic') return "The run is a dynamic one, such as Dependabot's.";

  if (ALWAYS_COUNTED.has(run.event)) return undefined;
  if (!run.head_branch) return 'The run names no branch.';
  if (isWatchedBranch(run.head_branch, repository.default_branch ?? undefined, patterns)) return undefined;
  return `The branch ${run.head_branch} is not the default branch, and is not in CROWSNEST_BRANCHES.`;
}
