import { hash } from 'node:crypto';
import { SOURCES, toFingerprint } from '@crowsnest/contracts';
import type { RunRef } from '@crowsnest/entities';

/** One job of a repository, across its runs. */
export interface JobRef {
  readonly repo: string;
  readonly workflowName?: string;
  readonly job?: string;
}

export function toJobRef({ repo, source, workflowName }: RunRef, job: string | undefined): JobRef {
  // A GitLab project has one set of jobs, and its workflows are only the ways in which a pipeline can start.
  return { repo, workflowName: source === SOURCES.gitlabCi ? undefined : workflowName, job };
}

export function getJobKey({ repo, workflowName = '', job = '' }: JobRef): string {
  return hash('sha1', JSON.stringify([toFingerprint(repo), workflowName.toLowerCase(), job]), 'base64url');
}
