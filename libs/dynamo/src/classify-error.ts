import { errorMessage, errorName, isProgrammingError, UnavailableError } from '@crowsnest/utils';
import { marshallInput } from './marshalling';
import { isDocumentCommand, type SdkCommand } from './transport';

/** The errors with which DynamoDB rejects the request itself. Its other errors mean that it cannot serve it now. */
const REQUEST_ERRORS = new Set([
  'ConditionalCheckFailedException',
  'TransactionCanceledException',
  'IdempotentParameterMismatchException',
  'ResourceInUseException',
  'SerializationException',
  'UnknownOperationException',
  'ValidationException',
]);

/** Returns an `UnavailableError` if the command may succeed later, and otherwise the error itself. */
export function classifyError(error: unknown, command: SdkCommand): unknown {
  if (REQUEST_ERRORS.has(errorName(error) ?? '')) return error;
  // The SDK adds `$metadata` once it has tried to send. A proxy's HTML error page, for one, causes a `SyntaxError`.
  const wasSent = (error as { $metadata?: object } | undefined)?.$metadata !== undefined;
  if (!wasSent && (isProgrammingError(error) || !canMarshall(command))) return error;
  return new UnavailableError(`DynamoDB is unavailable: ${errorMessage(error)}`, { cause: error });
}

/** The SDK throws a plain `Error` for a value that DynamoDB cannot store, such as `NaN`. */
function canMarshall(command: SdkCommand): boolean {
  try {
    if (isDocumentCommand(command)) marshallInput(command.input);
    return true;
  } catch {
    return false;
  }
}
