import { parseInput, SOURCES } from '@crowsnest/contracts';
import * as z from 'zod';
import { classifyRun, FAILED, PASSED } from '../domain/classify-run';
import { count, getHostname, id, omitZeroTime, text } from '../domain/payload-fields';
import { personSchema } from '../domain/run-people';
import { githubRepoSchema } from '../github/github-run';
import { readDeleteEvent } from './delete-event';
import { getRequiredHeader, ignoreEventType, type Producer } from './producer';
import { findHmacError } from './signatures';

const EVENT_TYPES = ['action_run_failure', 'action_run_success', 'action_run_recover'];

const deliverySchema = z.object({
  run: z.object({
    id,
    repository: githubRepoSchema,
    workflow_id: text,
    index_in_repo: count,
    title: text,
    html_url: text,
    prettyref: text,
    commit_sha: text,
    trigger_user: personSchema,
    event: text,
    trigger_event: text,
    is_fork_pull_request: z.boolean().nullish(),
    status: z.string(),
    stopped: text,
  }),
});

export const forgejo: Producer = {
  findSignatureError: (request) => findHmacError(request, 'X-Forgejo-Signature'),
  deliveryIdHeader: 'x-forgejo-delivery',
  read(incoming) {
    const eventType = getRequiredHeader(incoming.header, 'X-Forgejo-Event');
    if (eventType === 'delete') return readDeleteEvent(incoming.payload());
    if (!EVENT_TYPES.includes(eventType)) return ignoreEventType(eventType, `${EVENT_TYPES.join(', ')} and delete`);

    const { run } = parseInput(deliverySchema, incoming.payload());
    const triggers = [run.event, run.trigger_event];
    return classifyRun(
      {
        repo: run.repository.full_name,
        repoId: run.repository.id,
        repoHost: getHostname(run.repository.html_url ?? run.html_url),
        defaultBranch: run.repository.default_branch,
        excludedPurpose:
          (run.is_fork_pull_request || triggers.some((event) => event?.startsWith('pull_request'))) && 'a pull request',
        countsOnAnyBranch: triggers.includes('schedule'),
        isRelease: triggers.includes('release'),
        // The event type is not used, because a cancelled run may be sent as a failure.
        outcome: run.status,
        source: SOURCES.forgejoActions,
        workflowName: run.workflow_id,
        runId: run.id,
        isAttemptUnknown: true,
        runNumber: run.index_in_repo,
        runUrl: run.html_url,
        title: run.title,
        branch: run.prettyref ?? null,
        commit: run.commit_sha,
        actor: run.trigger_user?.login,
        finishedAt: omitZeroTime(run.stopped),
      },
      { failure: FAILED, success: PASSED },
      incoming,
    );
  },
};
