import { STATUS_CODES } from 'node:http';
import {
  API_ERROR_STATUS,
  ApiError,
  isGithubPath,
  PROBLEM_CONTENT_TYPE,
  type GithubError,
  type Problem,
} from '@crowsnest/contracts';
import { errorMessage, UnavailableError } from '@crowsnest/utils';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import type { PublicUrl } from './public-url';
import { discardUnreadBody } from './request-body';

const RETRY_AFTER_SECONDS = 5;
/** GitHub's exact messages, which scripts match on. */
const GITHUB_MESSAGES = new Map<number | 'no token', string>([
  ['no token', 'Requires authentication'],
  [401, 'Bad credentials'],
]);

type ErrorDescription = Pick<Problem, 'status' | 'code' | 'detail' | 'errors'>;

/** The one place where errors become HTTP responses. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly logger: Logger,
    private readonly publicUrl: PublicUrl,
  ) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.send(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  send(error: unknown, reply: FastifyReply): void {
    const { id: requestId } = reply.request;
    const traceId = reply.getHeader('x-trace-id');
    const cause = describeError(error);
    const { status } = cause;

    if (status === 500) this.logger.error({ err: error, requestId, traceId }, 'A request failed');
    if (status === 503)
      this.logger.warn({ cause: errorMessage(error), requestId, traceId }, 'A request could not be served');
    if (status === 503 || cause.code === 'overloaded') reply.header('retry-after', RETRY_AFTER_SECONDS);
    if (cause.code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');

    discardUnreadBody(reply.request);
    void reply.status(status).header('x-request-id', requestId);
    if (isGithubPath(reply.request.url)) return void reply.send(this.toGithubError(cause, reply));
    const problem: Problem = { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', ...cause, requestId };
    void reply.type(PROBLEM_CONTENT_TYPE).send(JSON.stringify(problem));
  }

  private toGithubError({ status, detail, errors }: ErrorDescription, reply: FastifyReply): GithubError {
    const { request } = reply;
    return {
      message: GITHUB_MESSAGES.get(status === 401 && !request.headers.authorization ? 'no token' : status) ?? detail,
      errors,
      url: reply.getHeader('location') as string | undefined,
      documentation_url: `${this.publicUrl.forRequest(request)}/docs`,
      status: String(status),
    };
  }
}

function describeError(error: unknown): ErrorDescription {
  if (error instanceof ApiError) {
    const errors = error.fieldErrors && [...error.fieldErrors];
    return { status: API_ERROR_STATUS[error.code], code: error.code, detail: error.message, errors };
  }
  // The cause names internal hosts, so it is only logged.
  if (error instanceof UnavailableError) {
    return {
      status: 503,
      code: 'unavailable',
      detail: 'A store, broker or service is down; /readyz says which. Try again.',
    };
  }
  const status = getHttpStatus(error) ?? 500;
  if (status < 500) return { status, code: status === 404 ? 'not-found' : 'bad-input', detail: errorMessage(error) };
  return {
    status: 500,
    code: 'internal',
    detail: 'Something went wrong. The log has the cause under this request id.',
  };
}

/** The status of an error that Nest or Fastify raised. */
function getHttpStatus(error: unknown): number | undefined {
  return error instanceof HttpException
    ? error.getStatus()
    : (error as { statusCode?: number } | undefined)?.statusCode;
}
