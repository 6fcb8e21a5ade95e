import type { CancellationReason } from '@aws-sdk/client-dynamodb';
import { TransactWriteCommand, type TransactWriteCommandInput } from '@aws-sdk/lib-dynamodb';
import { MEGABYTE } from '@crowsnest/contracts';
import type { ItemKey } from '@crowsnest/entities';
import { backoffMs, chunkByLimits, errorName, sleep, UnavailableError, type ChunkLimit } from '@crowsnest/utils';
import type { Table } from 'dynamodb-toolbox/table';
import pMap from 'p-map';
import type { Dynamo } from './dynamo';

export type Write = NonNullable<TransactWriteCommandInput['TransactItems']>[number];

/** Converts any of dynamodb-toolbox's write transactions to a `Write`. */
export function toWrite(action: { params(): Write & { ToolboxItem?: unknown } }): Write {
  const { Put, Update, Delete, ConditionCheck } = action.params();
  return Put ? { Put } : Update ? { Update } : Delete ? { Delete } : { ConditionCheck };
}

/** Writes that are committed together or not at all. */
interface WriteGroup {
  readonly writes: readonly Write[];
  /** One line, which is stored with the journal entries of the other groups in the same transaction. */
  readonly journalEntry?: string;
}

/** Builds at most two items from all of a transaction's journal entries, so that the entries share their cost. */
export type JournalWriter = (entries: readonly string[]) => Write[];

export const MAX_ACTIONS = 100;
const MAX_JOURNAL_ITEMS = 2;

const BYTE_LIMITS: readonly ChunkLimit<WriteGroup>[] = [
  { max: 300_000, sizeOf: ({ journalEntry }) => (journalEntry ? Buffer.byteLength(journalEntry) + 1 : 0) },
  // This is below DynamoDB's limit of 4 MB, to leave room for the journal.
  { max: 3.5 * MEGABYTE, sizeOf: ({ writes }) => writes.reduce((bytes, write) => bytes + estimateBytes(write), 0) },
];
const CONCURRENT_TRANSACTIONS = 4;
const MAX_ATTEMPTS = 8;

function transactionLimits(groups: readonly WriteGroup[]): ChunkLimit<WriteGroup>[] {
  const max = groups.some(({ journalEntry }) => journalEntry) ? MAX_ACTIONS - MAX_JOURNAL_ITEMS : MAX_ACTIONS;
  return [{ max, sizeOf: ({ writes }) => writes.length }, ...BYTE_LIMITS];
}

export function fitsOneTransaction(group: WriteGroup): boolean {
  return transactionLimits([group]).every(({ max, sizeOf }) => sizeOf(group) <= max);
}

/**
 * Commits many groups in each transaction, and calls `onCommitted` with the groups that succeeded. A group whose
 * condition fails is skipped, and does not affect the others. No two groups may write the same item.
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
    if (invalid) throw new Error(`DynamoDB rejected a write: ${invalid.Message}`);
    const unaffected = remaining.filter(
      ({ writes }) => !reasons.splice(0, writes.length).some(({ Code }) => Code === 'ConditionalCheckFailed'),
    );
    if (unaffected.length === remaining.length) {
      // No condition failed, so the cause is a conflict with another transaction, or throttling.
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
  const entries = groups.flatMap(({ journalEntry }) => journalEntry ?? []);
  if (journal && entries.length > 0) TransactItems.push(...journal(entries));
  try {
    await dynamo.documentClient.send(new TransactWriteCommand({ TransactItems }));
    return undefined;
  } catch (error) {
    if (errorName(error) !== 'TransactionCanceledException') throw error;
    return [...((error as { CancellationReasons?: CancellationReason[] }).CancellationReasons ?? [])];
  }
}

/** An upper bound on a value's size. Counting exact bytes would cost more time than fuller transactions would save. */
function estimateBytes(value: unknown): number {
  if (typeof value === 'string') return 3 * value.length;
  if (typeof value !== 'object' || value === null) return 8;
  let bytes = 3;
  for (const name in value) bytes += name.length + estimateBytes(value[name as keyof typeof value]);
  return bytes;
}

/**
 * Returns true if none of the items exists, and no unfinished transaction is creating one. A read cannot tell that, but a
 * write waits for such a transaction. This one changes nothing, and unlike a `ConditionCheck` needs no further right.
 */
export async function confirmAbsent(dynamo: Dynamo, table: Table, keys: readonly ItemKey[]): Promise<boolean> {
  const groups = keys.map((Key) => ({
    writes: [{ Delete: { TableName: table.getName(), Key, ConditionExpression: 'attribute_not_exists(PK)' } }],
  }));
  let absentCount = 0;
  await commitWriteGroups(dynamo, groups, (committed) => (absentCount += committed.length));
  return absentCount === keys.length;
}
