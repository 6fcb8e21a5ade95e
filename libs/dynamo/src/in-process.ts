import { marshallInput, unmarshallOutput, type Fields } from './marshalling';
import { getOperation, isDocumentCommand, type Transport } from './transport';

/**
 * An engine that takes and returns DynamoDB's JSON as objects, and throws errors with DynamoDB's error names.
 * It may keep a reference to the request.
 */
export interface InProcessEngine {
  call(operation: string, request: Fields): Promise<object>;
}

/** Skips the SDK's middleware and JSON serialization, which together cost more than the engine's own work. */
export function inProcessTransport(engine: InProcessEngine): Transport {
  return async (command) => {
    const operation = getOperation(command);
    if (!isDocumentCommand(command)) return engine.call(operation, structuredClone(command.input) as Fields);
    return unmarshallOutput(await engine.call(operation, marshallInput(command.input)));
  };
}
