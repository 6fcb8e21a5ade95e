import { shuffled } from '@crowsnest/testing';
import { sleep } from '@crowsnest/utils';
import { chunk } from 'es-toolkit';

type Attributes = Readonly<Record<string, unknown>>;

interface ItemWrite {
  readonly TableName?: string;
  readonly Key?: Attributes;
  readonly Item?: Attributes;
}

/** This has one of `Put`, `Update`, `Delete` and `ConditionCheck`. */
type Action = Readonly<Record<string, ItemWrite>>;

export interface Call extends ItemWrite {
  readonly IndexName?: string;
  readonly ClientRequestToken?: string;
  readonly TransactItems?: readonly Action[];
  readonly RequestItems?: Record<string, unknown[] | { Keys: unknown[] }>;
}

export interface Reply {
  readonly status: number;
  readonly body: object;
}

/** Sends a call to the engine, as the operation of the request that is being handled unless another is named. */
export type Forward = (call: Call, operation?: string) => Promise<Reply>;

const COMMIT_MS = 50;
const MAX_STEPS = 8;
const MAX_ACTIONS = 100;

/**
 * Commits a transaction's items one after another, as Amazon's DynamoDB may, so that `GetItem`, `BatchGetItem` and
 * `Query` can see some of them without the others. Writes stay serializable, because each waits for the earlier writes
 * of its items. Every write must therefore go through `write`, even while no transaction is split.
 */
export class GradualTransactions {
  private readonly keyNames = new Map<string, string[]>();
  private readonly lastWrites = new Map<string, Promise<unknown>>();
  private readonly splitCounts = new Map<string, number>();
  private readonly forwardedTokens = new Set<string | undefined>();
  private readonly committedTokens = new Set<string>();

  constructor(
    private readonly random: () => number,
    /** Is asked for each transaction that can be split. */
    private readonly shouldSplit: () => boolean,
  ) {}

  async write(call: Call, forward: Forward): Promise<Reply> {
    const keys = await Promise.all(listWrites(call).map((write) => this.getKey(write, forward)));
    const earlier = Promise.allSettled(keys.flatMap((key) => this.lastWrites.get(key) ?? []));
    const writing = earlier.then(() => this.writeAlone(call, forward));
    for (const key of keys) this.lastWrites.set(key, writing);
    return writing.finally(() => {
      for (const key of keys) if (this.lastWrites.get(key) === writing) this.lastWrites.delete(key);
    });
  }

  /** Waits for the writes that have begun. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.lastWrites.values());
  }

  private async writeAlone(call: Call, forward: Forward): Promise<Reply> {
    const { TransactItems: actions = [], ClientRequestToken: token } = call;
    // A repeated transaction must not be applied again. The engine knows only the tokens that it was given.
    if (token && this.committedTokens.has(token)) return { status: 200, body: {} };
    const changes = actions.filter((action) => !action.ConditionCheck);
    const canSplit = changes.length > 1 && actions.length < MAX_ACTIONS && !this.forwardedTokens.has(token);
    if (!canSplit || !this.shouldSplit()) {
      if (token) this.forwardedTokens.add(token);
      return forward(call);
    }

    const refusal = await this.tryWithoutWriting(actions, forward);
    if (refusal) return refusal;
    const steps = chunk(await this.chooseOrder(changes, forward), Math.ceil(changes.length / MAX_STEPS));
    for (const [index, TransactItems] of steps.entries()) {
      if (index > 0) await sleep(COMMIT_MS / (steps.length - 1));
      const reply = await forward({ TransactItems });
      if (reply.status !== 200) return reply;
    }
    if (token) this.committedTokens.add(token);
    return { status: 200, body: {} };
  }

  /** Has the engine check the whole transaction, with one more condition that always fails. Returns any real refusal. */
  private async tryWithoutWriting(actions: readonly Action[], forward: Forward): Promise<Reply | undefined> {
    const [{ TableName = '' } = {}] = listWrites({ TransactItems: actions });
    const names = await this.getKeyNames(TableName, forward);
    const Key = Object.fromEntries(names.map((name) => [name, { S: 'no such item' }]));
    const failing = { TableName, Key, ConditionExpression: 'attribute_exists(anything)' };
    const reply = await forward({ TransactItems: [...actions, { ConditionCheck: failing }] });
    const reasons = (reply.body as { CancellationReasons?: { Code: string }[] }).CancellationReasons?.slice(0, -1);
    if (reasons?.every(({ Code }) => Code === 'None')) return undefined;
    return { ...reply, body: { ...reply.body, CancellationReasons: reasons } };
  }

  /**
   * Any order is possible, so this picks the most dangerous. The item that is written most often usually holds the
   * version that guards the others, so it comes first. Items that are also rewritten come last, after the new ones.
   */
  private async chooseOrder(changes: readonly Action[], forward: Forward): Promise<Action[]> {
    const counted: { action: Action; count: number }[] = [];
    for (const action of shuffled(changes, 1 + Math.floor(1e9 * this.random()))) {
      const key = await this.getKey(Object.values(action)[0] ?? {}, forward);
      const count = (this.splitCounts.get(key) ?? 0) + 1;
      this.splitCounts.set(key, count);
      counted.push({ action, count });
    }
    const ordered = counted.sort((a, b) => a.count - b.count).map(({ action }) => action);
    return [...ordered.slice(-1), ...ordered.slice(0, -1)];
  }

  private async getKey({ TableName = '', Key, Item }: ItemWrite, forward: Forward): Promise<string> {
    const names = await this.getKeyNames(TableName, forward);
    return JSON.stringify([TableName, ...names.map((name) => (Key ?? Item)?.[name])]);
  }

  private async getKeyNames(TableName: string, forward: Forward): Promise<string[]> {
    if (!this.keyNames.has(TableName)) {
      const { body } = await forward({ TableName }, 'DescribeTable');
      const schema = (body as { Table?: { KeySchema: { AttributeName: string }[] } }).Table?.KeySchema;
      if (schema)
        this.keyNames.set(
          TableName,
          schema.map(({ AttributeName }) => AttributeName),
        );
    }
    return this.keyNames.get(TableName) ?? [];
  }
}

function listWrites(call: Call): ItemWrite[] {
  if (call.TransactItems) return call.TransactItems.flatMap((action) => Object.values(action));
  if (!call.RequestItems) return [call];
  return Object.entries(call.RequestItems).flatMap(([TableName, requests]) =>
    (requests as Record<string, ItemWrite>[]).flatMap((request) =>
      Object.values(request).map((write) => ({ ...write, TableName })),
    ),
  );
}
