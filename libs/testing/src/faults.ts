import { getOperation, type Dynamo, type SdkCommand } from '@crowsnest/dynamo';

type Input = Record<string, unknown>;
export type Fault = (input: Input, send: (input: Input) => Promise<Input>) => Promise<Input>;

/**
 * Intercepts the next calls of an operation, to simulate the conflicts, throttling and partial results that only
 * Amazon's DynamoDB produces.
 */
export function injectFault(dynamo: Dynamo, operation: string, times: number, fault: Fault): { left: number } {
  const count = { left: times };
  const { transport } = dynamo;
  dynamo.transport = async (command): Promise<object> => {
    if (getOperation(command) !== operation || count.left === 0) return transport(command);
    count.left--;
    const Command = command.constructor as new (input: Input) => SdkCommand;
    return fault(command.input as Input, (input) => transport(new Command(input)) as Promise<Input>);
  };
  return count;
}

/** Cancels a transaction, giving this code for its first action. */
export function cancelTransaction(Code: string): Fault {
  return ({ TransactItems }) => {
    const CancellationReasons = (TransactItems as unknown[]).map((_, index) => ({ Code: index ? 'None' : Code }));
    return Promise.reject(
      Object.assign(new Error(Code), { name: 'TransactionCanceledException', CancellationReasons }),
    );
  };
}

/** The write succeeds, but its response is lost. */
export const loseResponse: Fault = async (input, send) => {
  await send(input);
  throw new Error('socket hang up');
};
