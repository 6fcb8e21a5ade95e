import type { CancellationReason } from '@aws-sdk/client-dynamodb';
import { TransactWriteCommand, type TransactWriteCommandInput } from '@aws-sdk/lib-dynamodb';
import { MEGABYTE } from '@crowsnest/contracts';
import { backoffMs, chunkByLimits, errorName, sleep, UnavailableError, type ChunkLimit } from '@crowsnest/utils';
import pMap from 'p-map';
import type { Dynamo } from './dynamo';

export type Write = NonNullable<TransactWriteCommandInput['TransactItems']>[number];

/** Takes any of dynamodb-toolbox's write transactions. */
export function toWrite(action: { params(): Write & { ToolboxItem?: unknown } }): Write {
  const { Put, Update, Delete, ConditionCheck } = action.params();
  return Put ? { Put } : Update ? { Update } : Delete ? { Delete } : { ConditionCheck };
}

interface WriteGroup {
  readonly writes: readonly Write[];
  /** One line, to be stored with the notes of the other units of its transaction. */
  readonly journalEntry?: string;
}

/** Makes one item of a transaction's notes, so that they cost one write and not one each. */
export type JournalWriter = (entries: readonly string[]) => Write;

const MAX_ACTIONS = 100;

const BYTE_LIMITS: readonly ChunkLimit<WriteGroup>[] = [
  { max: 300_000, sizeOf: ({ journalEntry: note }) => (note ? Buffer.byteLength(note) + 1 : 0) },
  // Under DynamoDB's 4 MB, which leaves room for the journal.
  { max: 3.5 * MEGABYTE, sizeOf: ({ writes }) => writes.reduce((bytes, write) => bytes + sizeOf(write), 0) },
];
const CONCURRENT_TRANSACTIONS = 4;
const MAX_ATTEMPTS = 8;

function transactionLimits(groups: readonly WriteGroup[]): ChunkLimit<WriteGroup>[] {
  const most = groups.some(({ journalEntry: note }) => note) ? MAX_ACTIONS - 1 : MAX_ACTIONS;
  return [{ max: most, sizeOf: ({ writes }) => writes.length }, ...BYTE_LIMITS];
}

export function fitsOneTransaction(group: WriteGroup): boolean {
  return transactionLimits([group]).every(({ max: most, sizeOf: weigh }) => weigh(group) <= most);
}

/**
 * Commits each unit wholly or not at all, many to a transaction, and tells `committed` of those that went through.
 * A unit whose condition fails is left out and holds up no other. No two units may touch one item.
 */
export async function commitWriteGroups<Group extends WriteGroup>(
  dynamo: Dynamo,
  groups: readonly Group[],
  onCommitted: (groups: Group[]) => void,
  journal?: JournalWriter,
): Promise<void> {
  const failures: unknown[] = [];
  // Every transaction is waited for, so that none is still running when the caller tries again.
  await pMap(
    chunkByLimits<Group>(groups, ...transactionLimits(groups)),
    async (chunk) => {
      if (failures.length > 0) return;
      await transact(dynamo, chunk, journal).then(onCommitted, (error: unknown) => failures.push(error));
    },
    { concurrency: CONCURRENT_TRANSACTIONS },
  );
  if (failures.length > 0) throw failures[0];
}

async function transact<Group extends WriteGroup>(
  dynamo: Dynamo,
  groups: Group[],
  journal?: JournalWriter,
): Promise<Group[]> {
  let remaining = groups;
  for (let attempt = 1; remaining.length > 0;) {
    const reasons = await send(dynamo, remaining, journal);
    if (!reasons) break;

    const invalid = reasons.find(({ Code }) => Code === 'ValidationError');
    if (invalid) throw new Error(`DynamoDB refused a write: ${invalid.Message}`);
    const unaffected = remaining.filter(
      ({ writes }) => !reasons.splice(0, writes.length).some(({ Code }) => Code === 'ConditionalCheckFailed'),
    );
    if (unaffected.length === remaining.length) {
      // What is left is a conflict with another transaction, or throttling.
      if (attempt >= MAX_ATTEMPTS) throw new UnavailableError('DynamoDB keeps cancelling a transaction');
      await sleep(backoffMs(attempt++, 20, 1_000));
    }
    remaining = unaffected;
  }
  return remaining;
}

/** Returns the reasons, in the order of the writes, if the transaction was cancelled. */
async function send(
  dynamo: Dynamo,
  groups: readonly WriteGroup[],
  journal?: JournalWriter,
): Promise<CancellationReason[] | undefined> {
  const TransactItems = groups.flatMap(({ writes }) => writes);
  const entries = groups.flatMap(({ journalEntry: note }) => note ?? []);
  if (journal && entries.length > 0) TransactItems.push(journal(entries));
  try {
    await dynamo.documentClient.send(new TransactWriteCommand({ TransactItems }));
    return undefined;
  } catch (error) {
    if (errorName(error) !== 'TransactionCanceledException') throw error;
    return [...((error as { CancellationReasons?: CancellationReason[] }).CancellationReasons ?? [])];
  }
}

/** At most. Counting the bytes of each text would cost more than the fuller transactions save. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return 3 * value.length;
  if (typeof value !== 'object' || value === null) return 8;
  let bytes = 3;
  for (const name in value) bytes += name.length + sizeOf(value[name as keyof typeof value]);
  return bytes;
}
