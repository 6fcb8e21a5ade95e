import * as z from 'zod';
import { ApiError, MAX_FIELD_ERRORS } from '../common/api-error';
import { describeFieldError, fieldErrorSchema, type FieldError } from '../common/problem';
import { validate } from '../common/validate';
import { GRAPHQL_PATH } from './graphql';

/** Where GitHub's REST API is served, as on GitHub Enterprise Server. */
export const GITHUB_API_PATH = '/api/v3';

export function isGithubPath(path: string): boolean {
  return path === GITHUB_API_PATH || path === GRAPHQL_PATH || path.startsWith(`${GITHUB_API_PATH}/`);
}

export interface GithubFieldError extends FieldError {
  readonly resource: string;
  readonly code: 'missing_field' | 'invalid' | 'already_exists' | 'unprocessable' | 'custom';
}

export const githubErrorSchema = z
  .object({
    message: z.string(),
    errors: z
      .array(
        fieldErrorSchema
          .pick({ field: true, message: true })
          .extend({ resource: z.string().optional(), code: z.string().optional() }),
      )
      .optional(),
    url: z.string().optional().describe('Where the repository has moved to'),
    documentation_url: z.string(),
    status: z.string(),
  })
  .meta({ id: 'GithubError' });
export type GithubError = z.infer<typeof githubErrorSchema>;

export function notFound(): ApiError {
  return new ApiError('not-found', 'Not Found');
}

export function orNotFound<T>(thing: T | undefined): T {
  if (thing === undefined) throw notFound();
  return thing;
}

/** Creates a 422 error for one field. The message follows the field's name in a sentence. */
export function invalidField(
  resource: string,
  field: string,
  message: string,
  code: GithubFieldError['code'] = 'invalid',
): ApiError {
  return validationFailed([{ resource, field, code, message }]);
}

export function parseGithubInput<T>(resource: string, schema: z.ZodType<T>, input: unknown): T {
  const checked = validate(schema, input);
  if (!checked.errors) return checked.value;
  const isMissing = ({ message }: FieldError): boolean => message === 'is required' || message === BLANK;
  throw validationFailed(
    checked.errors.map((fieldError) => ({
      resource,
      field: fieldError.field?.split('.')[0],
      code: isMissing(fieldError) ? 'missing_field' : 'invalid',
      message: fieldError.message,
    })),
  );
}

export const BLANK = 'cannot be blank';

function validationFailed(fieldErrors: readonly GithubFieldError[]): ApiError {
  const described = fieldErrors
    .slice(0, MAX_FIELD_ERRORS)
    .map((fieldError) => ({ ...fieldError, message: describeFieldError(fieldError) }));
  return new ApiError('invalid', 'Validation Failed', described);
}
