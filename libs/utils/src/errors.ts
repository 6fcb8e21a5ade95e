/** A store, broker or service cannot be reached. The work may or may not have happened, and should be retried later. */
export class UnavailableError extends Error {
  override readonly name = 'UnavailableError';
}

/** An error that the person who started the program can fix. It is shown as one message, with no stack trace. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

export function assertFormatSupported(subject: string, format: number, newestKnown: number): void {
  if (format <= newestKnown) return;
  throw new SetupError(
    `${subject} has format ${format}, and this release of Crowsnest knows up to ${newestKnown}. Upgrade Crowsnest; nothing has been changed.`,
  );
}

/** The error is duck-typed, because errors of Node's own modules are not instances of `Error` inside a VM context. */
export function errorMessage(error: unknown): string {
  const { message, code } = (error ?? {}) as { message?: unknown; code?: unknown };
  if (typeof message === 'string' && message !== '') return message;
  return typeof code === 'string' ? code : String(error);
}

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function errorName(error: unknown): string | undefined {
  return (error as Partial<Error> | undefined)?.name;
}

const PROGRAMMING_ERROR_NAMES = new Set(['TypeError', 'RangeError', 'ReferenceError', 'SyntaxError']);

/** Whether JavaScript or Node threw the error because the code is wrong. Waiting will not fix such an error. */
export function isProgrammingError(error: unknown): boolean {
  return PROGRAMMING_ERROR_NAMES.has(errorName(error) ?? '');
}

/** The codes of failed connections and name lookups, as Node's `net` and `dns` report them. */
const NETWORK_ERROR_CODES = new Set([
  'EADDRNOTAVAIL',
  'EAI_AGAIN',
  'EAI_FAIL',
  'ECONNABORTED',
  'ECONNREFUSED',
  'ECONNRESET',
  'EHOSTDOWN',
  'EHOSTUNREACH',
  'ENETDOWN',
  'ENETRESET',
  'ENETUNREACH',
  'ENOTCONN',
  'ENOTFOUND',
  'EPIPE',
  'ETIMEDOUT',
]);

/** Whether a server could not be reached, or the connection to it was lost. */
export function isNetworkError(error: unknown): boolean {
  return NETWORK_ERROR_CODES.has(errorCode(error) ?? '');
}
