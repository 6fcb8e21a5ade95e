import { parseInput, repoNameSchema } from '@crowsnest/contracts';
import { z } from 'zod';
import { requiredHeader, text } from './fields';
import {
  actionSchema,
  factsOfGithubRun,
  githubRepoSchema,
  githubRunSchema,
  hasJobsWorthReading,
  identityOf,
  NOT_COMPLETED,
  readGithubRun,
  type RunInRepo,
} from './github-run';
import { reasonToIgnore } from './judge';
import { otherKind, type Incoming, type Producer, type Reading } from './producer';
import { faultOfHmac } from './signatures';

const runDeliverySchema = z.object({
  repository: githubRepoSchema,
  workflow: z.object({ name: text }).nullish(),
  workflow_run: githubRunSchema,
});
const repoDeliverySchema = z.object({
  repository: githubRepoSchema.extend({ full_name: repoNameSchema, archived: z.boolean().nullish() }),
});

const REPO_ACTIONS = ['archived', 'unarchived', 'deleted', 'renamed', 'transferred'];

export const github: Producer = {
  faultOfSignature: (request) => faultOfHmac(request, 'X-Hub-Signature-256', 'sha256='),
  deliveryIdHeader: 'x-github-delivery',
  async read(incoming) {
    const kind = requiredHeader(incoming.header, 'X-GitHub-Event');
    if (kind === 'repository') return readRepositoryEvent(incoming.payload());
    if (kind !== 'workflow_run') return otherKind(kind, 'workflow_run and repository');

    const payload = incoming.payload();
    if (parseInput(actionSchema, payload).action !== 'completed') return NOT_COMPLETED;
    const { repository, workflow, workflow_run: run } = parseInput(runDeliverySchema, payload);
    return withJobs({ repository, run, workflowName: workflow?.name }, incoming);
  },
};

async function withJobs(given: RunInRepo, incoming: Incoming): Promise<Reading> {
  const isWorthAsking = hasJobsWorthReading(given.run) && !reasonToIgnore(factsOfGithubRun(given), incoming);
  return readGithubRun(given, incoming, isWorthAsking ? await incoming.failedJobsOf?.(given) : []);
}

function readRepositoryEvent(payload: unknown): Reading {
  const { action } = parseInput(actionSchema, payload);
  if (!REPO_ACTIONS.includes(action))
    return { ignored: `Of a repository, only these matter: ${REPO_ACTIONS.join(', ')}.` };
  const { repository } = parseInput(repoDeliverySchema, payload);
  // One that is archived can still be transferred.
  const isRetired = action === 'archived' || action === 'deleted' || (action !== 'unarchived' && repository.archived);
  return isRetired ? { retired: identityOf(repository) } : { confirmed: identityOf(repository) };
}
