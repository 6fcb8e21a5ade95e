import { errorMessage, SetupError, UnavailableError } from '@crowsnest/utils';

const CONFIGURATION_ERROR =
  /SASL|authenticat|authoriz|certificate|altnames|SSL routines|PEM|replication|number of partitions|configured policy/i;

/** kafkajs wraps the real cause, sometimes twice. */
export function innermostError(error: unknown): unknown {
  const { cause, errors } = (error ?? {}) as { cause?: unknown; errors?: unknown[] };
  const inner = cause ?? errors?.[0];
  return inner ? innermostError(inner) : error;
}

export function rootCause(error: unknown): string {
  return errorMessage(innermostError(error));
}

/** Whether a failure is caused by the settings, so that retrying will not help. */
export function isConfigurationError(error: unknown): boolean {
  const cause = innermostError(error);
  if (cause instanceof UnavailableError) return false;
  return cause instanceof SetupError || CONFIGURATION_ERROR.test(errorMessage(cause));
}
