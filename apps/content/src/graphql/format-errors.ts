import { ApiError, type ApiErrorCode, type GraphqlResponse } from '@crowsnest/contracts';
import { GraphQLError } from 'graphql';
import { GraphqlApiError, notSupported, type GraphqlErrorType } from './api-errors';
import { getLocations } from './locations';

type FormattedError = NonNullable<GraphqlResponse['errors']>[number];

const MAX_ERRORS = 100;
const ERROR_TYPES: Partial<Record<ApiErrorCode, GraphqlErrorType>> = {
  'not-found': 'NOT_FOUND',
  gone: 'NOT_FOUND',
  forbidden: 'FORBIDDEN',
};
const RETRYABLE_CODES: readonly ApiErrorCode[] = ['overloaded', 'disk-full'];
const UNKNOWN_FIELD = /^Cannot query field "(\w+)" on type "(\w+)"\./;

/** GitHub's features that are not in the schema, with the fields through which `gh` uses them. */
const UNSUPPORTED_FEATURES: Record<string, readonly string[]> = {
  projects: ['projects', 'projectsV2', 'projectV2', 'addProjectV2ItemById', 'deleteProjectV2Item'],
  'issue types': ['issueTypes', 'updateIssueIssueType'],
  'sub-issues': ['addSubIssue', 'removeSubIssue'],
  'dependencies between issues': ['addBlockedBy', 'removeBlockedBy'],
  'pinning issues': ['pinIssue', 'unpinIssue'],
  'transferring issues': ['transferIssue'],
  reviews: ['addPullRequestReview', 'requestReviews', 'requestReviewsByLogin'],
  'teams in organizations': ['team', 'teams'],
  'checks on pull requests': ['isRequired'],
  'auto-merge': ['enablePullRequestAutoMerge', 'disablePullRequestAutoMerge'],
  'creating a repository through GraphQL. Use `gh api user/repos -f name=NAME`': ['createRepository'],
  releases: ['release', 'releases'],
  'branches and commits, because it has no git data': [
    'ref',
    'refs',
    'object',
    'baseRef',
    'headRef',
    'linkedBranches',
    'createLinkedBranch',
    'updatePullRequestBranch',
    'revertPullRequest',
  ],
};

/** Gives errors GitHub's shape. It throws an error that is not the caller's fault, so that the response gets its status. */
export function formatErrors(errors: readonly unknown[]): FormattedError[] {
  return errors.map(formatError).slice(0, MAX_ERRORS);
}

/** If a document uses a feature that Crowsnest lacks, its other errors would only hide that. */
export function findUnsupportedFeature(errors: readonly GraphQLError[]): GraphqlApiError | undefined {
  const fields = errors.map(({ message }) => UNKNOWN_FIELD.exec(message)?.[1]);
  const [feature] =
    Object.entries(UNSUPPORTED_FEATURES).find(([, names]) => names.some((name) => fields.includes(name))) ?? [];
  return feature === undefined ? undefined : notSupported(feature);
}

function formatError(error: unknown): FormattedError {
  if (!(error instanceof GraphQLError)) return describeExpectedError(error);
  const { originalError, path } = error;
  const place = { path: path?.slice(), locations: getLocations(error) };
  if (path) return { ...describeExpectedError(originalError ?? error), ...place };
  return { ...place, message: error.message.replace(UNKNOWN_FIELD, "Field '$1' doesn't exist on type '$2'.") };
}

function describeExpectedError(error: unknown): FormattedError {
  if (error instanceof GraphqlApiError) return { type: error.type, message: error.message };
  // graphql-js raises this for an argument that is null but must not be. The error has the argument's location.
  if (error instanceof GraphQLError && error.nodes) return { message: error.message };
  if (!(error instanceof ApiError) || RETRYABLE_CODES.includes(error.code)) throw error;
  const message = error.fieldErrors?.map((fieldError) => fieldError.message).join('; ') ?? error.message;
  return { type: ERROR_TYPES[error.code] ?? 'UNPROCESSABLE', message };
}
