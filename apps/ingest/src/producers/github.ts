import { MIRROR_WEBHOOK_EVENTS, parseInput, repoNameSchema } from '@crowsnest/contracts';
import * as z from 'zod';
import type { ParsedEvent } from '../domain/parsed-event';
import { text } from '../domain/payload-fields';
import {
  actionSchema,
  classifyGithubRun,
  getRepoIdentity,
  githubRepoSchema,
  githubRunSchema,
  NOT_COMPLETED,
} from '../github/github-run';
import { readDeleteEvent } from './delete-event';
import { getRequiredHeader, ignoreEventType, type Producer } from './producer';
import { findHmacError } from './signatures';

const runDeliverySchema = z.object({
  repository: githubRepoSchema,
  workflow: z.object({ name: text }).nullish(),
  workflow_run: githubRunSchema,
});
const repoDeliverySchema = z.object({
  repository: githubRepoSchema.extend({ full_name: repoNameSchema, archived: z.boolean().nullish() }),
});

export const GITHUB_REPO_EVENTS = ['workflow_run', 'repository', 'delete'];
const REPO_ACTIONS = ['archived', 'unarchived', 'deleted', 'renamed', 'transferred'];

export const github: Producer = {
  findSignatureError: (request) => findHmacError(request, 'X-Hub-Signature-256', 'sha256='),
  deliveryIdHeader: 'x-github-delivery',
  read(incoming) {
    const eventType = getRequiredHeader(incoming.header, 'X-GitHub-Event');
    if (!GITHUB_REPO_EVENTS.includes(eventType))
      return ignoreEventType(eventType, [...new Set([...GITHUB_REPO_EVENTS, ...MIRROR_WEBHOOK_EVENTS])].join(', '));
    if (eventType === 'repository') return readRepositoryEvent(incoming.payload());
    if (eventType === 'delete') return readDeleteEvent(incoming.payload());

    const payload = incoming.payload();
    if (parseInput(actionSchema, payload).action !== 'completed') return NOT_COMPLETED;
    const { repository, workflow, workflow_run: run } = parseInput(runDeliverySchema, payload);
    const given = { repository, run, workflowName: workflow?.name };
    return incoming.readGithubRun?.(given, incoming) ?? classifyGithubRun(given, incoming);
  },
};

function readRepositoryEvent(payload: unknown): ParsedEvent {
  const { action } = parseInput(actionSchema, payload);
  if (!REPO_ACTIONS.includes(action))
    return { ignored: `Only these repository actions are read: ${REPO_ACTIONS.join(', ')}.` };
  const { repository } = parseInput(repoDeliverySchema, payload);
  // An archived repository can still be transferred.
  const isRetired = action === 'archived' || action === 'deleted' || (action !== 'unarchived' && repository.archived);
  return isRetired ? { retired: getRepoIdentity(repository) } : { confirmed: getRepoIdentity(repository) };
}
