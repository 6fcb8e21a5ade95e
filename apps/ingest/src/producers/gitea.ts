import { parseInput, SOURCES } from '@crowsnest/contracts';
import { z } from 'zod';
import { id, requiredHeader, text, timeIfSet } from './fields';
import { actionSchema, factsOfGithubRun, githubRepoSchema, githubRunSchema, NOT_COMPLETED } from './github-run';
import { FAILED, judge, PASSED } from './judge';
import { otherKind, type Producer } from './producer';
import { faultOfHmac } from './signatures';

const deliverySchema = z.object({
  repository: githubRepoSchema,
  workflow: z.object({ id: id.nullish(), name: text }).nullish(),
  workflow_run: githubRunSchema.extend({ completed_at: text }),
});

/** Its payload is modelled on GitHub's. */
export const gitea: Producer = {
  faultOfSignature: (request) => faultOfHmac(request, 'X-Gitea-Signature'),
  deliveryIdHeader: 'x-gitea-delivery',
  read(incoming) {
    const kind = requiredHeader(incoming.header, 'X-Gitea-Event');
    if (kind !== 'workflow_run') return otherKind(kind, 'workflow_run');
    const payload = incoming.payload();
    if (parseInput(actionSchema, payload).action !== 'completed') return NOT_COMPLETED;

    const { repository, workflow, workflow_run: run } = parseInput(deliverySchema, payload);
    // As in `ci.yml@refs/heads/main`.
    const file = workflow?.id || run.path?.split('@refs/')[0];
    return judge(
      {
        ...factsOfGithubRun({ repository, run }),
        source: SOURCES.giteaActions,
        workflowId: file,
        workflowName: workflow?.name || file,
        // Older releases always send 0.
        isAttemptUnknown: !run.run_attempt,
        finishedAt: timeIfSet(run.completed_at),
      },
      { failure: FAILED, success: PASSED },
      incoming,
    );
  },
};
