/** The values of the fields in `CONSTANT_TYPES`. They never say that a check or a review has passed. */
import { mapValues } from 'es-toolkit';
import { notSupported } from '../api-errors';
import { emptyConnection } from '../connection';
import type { Resolvers } from './nodes';

function constants(values: Record<string, unknown>, emptyConnections: readonly string[] = []): Resolvers<unknown> {
  return {
    ...mapValues(values, (value) => () => value),
    ...Object.fromEntries(emptyConnections.map((name) => [name, emptyConnection])),
  };
}

function rejectCommitDate(): never {
  throw notSupported('the dates of commits, because it has no git data');
}

export const CONSTANT_RESOLVERS = {
  Repository: constants(
    {
      archivedAt: null,
      codeOfConduct: null,
      latestRelease: null,
      licenseInfo: null,
      templateRepository: null,
      securityPolicyUrl: null,
      viewerDefaultCommitEmail: null,
      viewerSubscription: null,
      contactLinks: [],
      fundingLinks: [],
      issueTemplates: [],
      pullRequestTemplates: [],
      viewerPossibleCommitEmails: [],
      hasDiscussionsEnabled: false,
      hasProjectsEnabled: false,
      hasWikiEnabled: false,
      isSecurityPolicyEnabled: false,
      isTemplate: false,
      isUserConfigurationRepository: false,
      usesCustomOpenGraphImage: false,
      mergeCommitAllowed: true,
      rebaseMergeAllowed: true,
      squashMergeAllowed: true,
      viewerDefaultMergeMethod: 'MERGE',
      autoMergeAllowed: false,
      deleteBranchOnMerge: false,
      isBlankIssuesEnabled: true,
      isEmpty: true,
      diskUsage: 0,
      sshUrl: '',
    },
    ['languages', 'projects', 'projectsV2', 'watchers'],
  ),
  Issue: constants(
    {
      isPinned: false,
      issueType: null,
      parent: null,
      subIssuesSummary: { total: 0, completed: 0, percentCompleted: 0 },
    },
    ['projectCards', 'projectItems', 'blockedBy', 'blocking', 'subIssues'],
  ),
  PullRequest: constants(
    {
      additions: 0,
      deletions: 0,
      changedFiles: 0,
      baseRefOid: '',
      maintainerCanModify: false,
      autoMergeRequest: null,
      potentialMergeCommit: null,
      reviewDecision: null,
      viewerMergeHeadlineText: '',
      viewerMergeBodyText: '',
    },
    ['projectCards', 'projectItems', 'commits', 'files', 'reviews', 'latestReviews', 'reviewRequests'],
  ),
  IssueComment: constants({ isMinimized: false, minimizedReason: null }),
  Label: constants({ isDefault: false, createdAt: null, updatedAt: null }),
  Commit: {
    ...constants({ messageHeadline: '', messageBody: '', statusCheckRollup: null }, ['authors']),
    authoredDate: rejectCommitDate,
    committedDate: rejectCommitDate,
  },
  StatusCheckRollup: constants({}, ['contexts']),
};
