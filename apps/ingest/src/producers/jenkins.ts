import { parseInput, SOURCES } from '@crowsnest/contracts';
import { addMilliseconds, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import { z } from 'zod';
import { classifyRun, FAILED, PASSED } from '../domain/classify-run';
import { count, text } from '../domain/payload-fields';
import type { Producer } from './producer';

const phaseSchema = z.object({ build: z.object({ phase: z.string() }) });

const deliverySchema = z.object({
  name: text,
  url: text,
  build: z.object({
    number: z.int(),
    status: text,
    full_url: text,
    timestamp: count,
    duration: count,
    queue_id: count,
    scm: z.object({ url: text, branch: text, commit: text }).nullish(),
  }),
});

/** Both phases carry the result. They have the same build number, so the run counts once. */
const LAST_PHASES = ['COMPLETED', 'FINALIZED'];

/** A phase's time can be a little after the end of the build's duration. */
const PHASE_LAG_MS = MINUTE_MS;
const ASSUMED_DURATION_MS = HOUR_MS;

/** Reads the payload of Jenkins's Notification plugin. */
export const jenkins: Producer = {
  read(incoming) {
    const payload = incoming.payload();
    if (!LAST_PHASES.includes(parseInput(phaseSchema, payload).build.phase))
      return { ignored: 'The build has not completed yet.' };

    const { name, url, build } = parseInput(deliverySchema, payload);
    // `name` leaves out the folders, and in a multibranch project it is only the branch.
    const path = url?.replace(/(^|\/)job\//g, '/').replace(/^\/|\/$/g, '');
    const parsed = classifyRun(
      {
        // The URL's `repo` wins, because it is set for each job and the checkout may be of a mirror or a shared
        // library.
        repo: incoming.hints.repo ?? build.scm?.url,
        excludedPurpose: /(^|\/)(PR|MR)-\d+(-\w+)?$/.test(path ?? '') && 'a pull request',
        outcome: build.status,
        source: SOURCES.jenkins,
        workflowId: url,
        workflowName: path?.includes('/') ? path.replaceAll('%20', ' ') : name || path,
        runId: build.number,
        runNumber: build.number,
        runUrl: build.full_url,
        branch: build.scm?.branch?.replace(/^(refs\/(heads|remotes)\/)?((origin|\*)\/)?/, '') || undefined,
        commit: build.scm?.commit,
        finishedAt: build.timestamp || undefined,
      },
      { FAILURE: FAILED, UNSTABLE: { status: 'failure', verb: 'is unstable' }, SUCCESS: PASSED },
      incoming,
    );
    if ('ignored' in parsed) return parsed;

    // A job that is deleted and created again numbers its builds from 1.
    const { finishedAt } = parsed;
    const durationMs = build.duration && build.duration > 0 ? build.duration : ASSUMED_DURATION_MS;
    return {
      ...parsed,
      startedAfter:
        finishedAt && addMilliseconds(finishedAt, -Math.min(durationMs + PHASE_LAG_MS, Date.parse(finishedAt))),
      queueId: build.queue_id?.toString(),
    };
  },
};
