import { getOperation, type Dynamo, type SdkCommand, type Write } from '@crowsnest/dynamo';
import { sleep } from '@crowsnest/utils';
import { partition } from 'es-toolkit/array';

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

/** The longest that `withHalfTransaction` holds items back from a second step that waits for them. */
const HALF_TRANSACTION_MS = 300;

/**
 * Runs `second` while a transaction of `first` is half visible, as it can be on Amazon's DynamoDB. The items for which
 * `isLate` is true appear afterwards, and a write to one of them waits until then. Returns both results.
 */
export async function withHalfTransaction<First, Second>(
  dynamo: Dynamo,
  isLate: (item: Input) => boolean,
  first: () => Promise<First>,
  second: () => Promise<Second>,
): Promise<[First, Second]> {
  const { transport } = dynamo;
  const getItem = ({ Put, Delete, Update }: Write): Input => Put?.Item ?? Delete?.Key ?? Update?.Key ?? {};
  const getKey = ({ PK, SK, id }: Input): string => JSON.stringify(PK === undefined ? id : [PK, SK]);
  let held: { keys: Set<string>; committed: Promise<object>; second: Promise<Second> } | undefined;

  dynamo.transport = async (command): Promise<object> => {
    const { TransactItems: writes = [] } = command.input as { TransactItems?: Write[] };
    const [late, early] = partition(writes, (write) => isLate(getItem(write)));
    if (held || late.length === 0 || early.length === 0) {
      if (writes.some((write) => held?.keys.has(getKey(getItem(write))))) await held?.committed;
      return transport(command);
    }
    const Command = command.constructor as new (input: Input) => SdkCommand;
    const started = transport(new Command({ TransactItems: early }));
    const result = started.then(second);
    const committed = started
      .then(() => Promise.race([result.catch(() => undefined), sleep(HALF_TRANSACTION_MS)]))
      .then(() => transport(new Command({ TransactItems: late })));
    held = { keys: new Set(late.map((write) => getKey(getItem(write)))), committed, second: result };
    return committed;
  };
  try {
    const firstResult = await first();
    if (!held) throw new Error('No transaction had both early and late items');
    return [firstResult, await held.second];
  } finally {
    dynamo.transport = transport;
  }
}
