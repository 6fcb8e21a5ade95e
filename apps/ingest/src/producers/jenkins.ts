import { unescape } from 'node:querystring';
import { getOriginFromRunUrl, LIMITS, parseInput, SOURCES } from '@crowsnest/contracts';
import { addMilliseconds, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import * as z from 'zod';
import {
  buildWorkflowId,
  classifyRun,
  FAILED,
  isListedBranch,
  isOnDefaultBranch,
  PASSED,
  type ClassifyContext,
  type RawRun,
  type VerdictsByOutcome,
} from '../domain/classify-run';
import type { IgnoredEvent, ParsedRun, RelatedEvent } from '../domain/parsed-event';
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

const VERDICTS: VerdictsByOutcome = {
  FAILURE: FAILED,
  UNSTABLE: { status: 'failure', verb: 'is unstable' },
  SUCCESS: PASSED,
};

/** Reads the payload of Jenkins's Notification plugin. */
export const jenkins: Producer = {
  read(incoming) {
    const payload = incoming.payload();
    if (!LAST_PHASES.includes(parseInput(phaseSchema, payload).build.phase))
      return { ignored: 'The build has not completed yet.' };

    const { name, url, build } = parseInput(deliverySchema, payload);
    // `name` leaves out the folders, and in a multibranch project it is only the branch.
    const path = url?.replace(/(^|\/)job\//g, '/').replace(/^\/|\/$/g, '');
    const jobBranch = getMultibranchName(url);
    const raw: RawRun = {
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
      branch: stripRemote(incoming.hints.runBranch ?? build.scm?.branch, incoming, jobBranch) ?? jobBranch,
      // A job that builds only one branch has one state, whether or not a build got as far as its checkout.
      hasFinalId: jobBranch !== undefined || path?.endsWith(`/${incoming.hints.runBranch}`),
      commit: build.scm?.commit,
      finishedAt: build.timestamp || undefined,
    };
    const parsed = classifyRun(raw, VERDICTS, incoming);
    const related = raw.hasFinalId && build.status === 'SUCCESS' ? retireFormerState(raw, parsed, incoming) : [];
    if ('ignored' in parsed) return [parsed, ...related];

    // A job that is deleted and created again numbers its builds from 1.
    const { finishedAt } = parsed;
    const durationMs = build.duration && build.duration > 0 ? build.duration : ASSUMED_DURATION_MS;
    const startedAfter =
      finishedAt && addMilliseconds(finishedAt, -Math.min(durationMs + PHASE_LAG_MS, Date.parse(finishedAt)));
    return [{ ...parsed, startedAfter, queueId: build.queue_id?.toString() }, ...related];
  },
};

/**
 * A multibranch project has a job for each branch, and encodes a slash in its name twice. Without such a slash, the URL
 * could as well be that of an ordinary job in a folder, which must not be ignored.
 */
function getMultibranchName(url: string | null | undefined): string | undefined {
  const name = /\/job\/([^/]*%(?:25)?2F[^/]*)\/?$/i.exec(url ?? '')?.[1];
  return name && unescape(unescape(name));
}

/** The Git plugin writes a branch after its remote, as in `upstream/main`. A multibranch job writes it alone. */
function stripRemote(
  given: string | null | undefined,
  context: ClassifyContext,
  jobBranch?: string,
): string | undefined {
  if (!given) return undefined;
  const name = given.replace(/^(refs\/heads|(refs\/)?remotes\/[^/]+|origin|\*)\//, '');
  const counts = (branch: string): boolean => isOnDefaultBranch({ branch }, context) || isListedBranch(branch, context);
  if (name !== given || name === jobBranch || counts(name)) return name || undefined;
  const withoutRemote = name.slice(name.indexOf('/') + 1);
  return given !== context.hints.runBranch && counts(withoutRemote) ? withoutRemote : name;
}

/**
 * In data of format 1, a branch's job can be red although its runs no longer count, or under an id that ends in the
 * branch. No pass would ever clear that state.
 */
function retireFormerState(raw: RawRun, parsed: ParsedRun | IgnoredEvent, context: ClassifyContext): RelatedEvent[] {
  const isIgnored = 'ignored' in parsed;
  const repo = isIgnored ? parsed.repo : parsed.repo.name;
  const workflowId = buildWorkflowId({ ...raw, hasFinalId: isIgnored }, context);
  if (!repo || !workflowId || (!isIgnored && workflowId === parsed.workflowId)) return [];
  const origin = getOriginFromRunUrl(SOURCES.jenkins, raw.runUrl?.toString())?.slice(0, LIMITS.nameCharacters);
  return [{ related: { removed: { repo, workflow: { source: SOURCES.jenkins, workflowId, origin } } } }];
}
