import { parseInput, SOURCES } from '@crowsnest/contracts';
import * as z from 'zod';
import { classifyRun, FAILED, PASSED } from '../domain/classify-run';
import { id, omitZeroTime, text } from '../domain/payload-fields';
import { actionSchema, githubRepoSchema, githubRunSchema, NOT_COMPLETED, toRawRun } from '../github/github-run';
import { readDeleteEvent } from './delete-event';
import { getRequiredHeader, ignoreEventType, type Producer } from './producer';
import { findHmacError } from './signatures';

const deliverySchema = z.object({
  repository: githubRepoSchema,
  workflow: z.object({ id: id.nullish(), name: text }).nullish(),
  workflow_run: githubRunSchema.extend({ completed_at: text }),
});

/** Gitea's payload is modelled on GitHub's. */
export const gitea: Producer = {
  findSignatureError: (request) => findHmacError(request, 'X-Gitea-Signature'),
  deliveryIdHeader: 'x-gitea-delivery',
  read(incoming) {
    const eventType = getRequiredHeader(incoming.header, 'X-Gitea-Event');
    if (eventType === 'delete') return readDeleteEvent(incoming.payload());
    if (eventType !== 'workflow_run') return ignoreEventType(eventType, 'workflow_run and delete');
    const payload = incoming.payload();
    if (parseInput(actionSchema, payload).action !== 'completed') return NOT_COMPLETED;

    const { repository, workflow, workflow_run: run } = parseInput(deliverySchema, payload);
    // The path looks like `ci.yml@refs/heads/main`.
    const file = workflow?.id || run.path?.split('@refs/')[0];
    return classifyRun(
      {
        ...toRawRun({ repository, run }),
        source: SOURCES.giteaActions,
        workflowId: file,
        workflowName: workflow?.name || file,
        // Older releases always send 0.
        isAttemptUnknown: !run.run_attempt,
        finishedAt: omitZeroTime(run.completed_at),
      },
      { failure: FAILED, success: PASSED },
      incoming,
    );
  },
};
