/** Decides whether a CI job may report, and whether its run counts. */
import {
  ApiError,
  isPattern,
  isRepoAllowed,
  LIMITS,
  matchesPattern,
  truncate,
  USUAL_DEFAULT_BRANCHES,
  type Caller,
  type VerifiedJob,
} from '@crowsnest/contracts';
import type { StoredIssuer } from '@crowsnest/entities';
import { maxBy } from 'es-toolkit';
import { readJobClaims, type JobClaims } from './job-claims';

/**
 * `entries` are those of the token's issuer, oldest first. The one with the most specific pattern for the job's
 * repository applies, and of equal ones the newest.
 */
export function toJobCaller(
  entries: readonly StoredIssuer[],
  payload: unknown,
  branchPatterns: readonly string[],
): Caller {
  const read = entries.map((entry) => ({ entry, claims: readJobClaims(entry.kind, entry.issuer, payload) }));
  const readable = read.flatMap(({ entry, claims }) => (claims instanceof ApiError ? [] : { entry, claims }));
  const matches = readable.flatMap(({ entry, claims }) =>
    entry.repos
      .filter((pattern) => isRepoAllowed([pattern], claims.run.repo))
      .map((pattern) => ({ entry, claims, pattern })),
  );
  const best = maxBy(matches.reverse(), ({ pattern }) => getSpecificity(pattern));
  if (!best) {
    const repo = readable[0]?.claims.run.repo;
    const error = read[0]?.claims;
    if (repo === undefined && error instanceof ApiError) throw error;
    throw new ApiError('forbidden', `The token's issuer is not trusted for the repository ${repo}.`);
  }

  const { entry, claims } = best;
  const job = { ...classifyJob(entry, claims, branchPatterns), jobId: claims.jobId, repoPattern: best.pattern };
  // No user can have this login.
  return { id: entry.id, login: `${entry.kind}[bot]`, role: 'producer', repos: [claims.run.repo], job };
}

function getSpecificity(pattern: string): number {
  return isPattern(pattern) ? pattern.replaceAll('*', '').length : Number.MAX_SAFE_INTEGER;
}

function classifyJob(
  { defaultBranch, protectedOnly }: StoredIssuer,
  { run, isProtected, excludedPurpose }: JobClaims,
  branchPatterns: readonly string[],
): Pick<VerifiedJob, 'run' | 'ignored'> {
  const { branch } = run;
  if (excludedPurpose) return { run, ignored: `The job runs for ${excludedPurpose}, so it does not count.` };
  const defaults = defaultBranch ? [defaultBranch] : USUAL_DEFAULT_BRANCHES;
  const isDefault = defaults.includes(branch);
  if (!isDefault && !branchPatterns.some((pattern) => matchesPattern(pattern, branch))) {
    const advice = defaultBranch ? '' : " If it is the default, set the trusted issuer's defaultBranch.";
    return {
      run,
      ignored: `The branch ${branch} is not ${defaults.join(' or ')}, and is not in CROWSNEST_BRANCHES.${advice}`,
    };
  }
  if (protectedOnly && !isProtected)
    return {
      run,
      ignored: `The branch ${branch} is not protected, and the issuer is trusted only for protected ones.`,
    };
  if (isDefault || run.workflowId !== undefined) return { run };

  // A workflow that is known only by name needs another name to have a separate state on another branch.
  const suffix = `@${truncate(branch, Math.floor(LIMITS.nameCharacters / 2))}`;
  return {
    run: { ...run, workflowName: truncate(run.workflowName ?? '', LIMITS.nameCharacters - suffix.length) + suffix },
  };
}
