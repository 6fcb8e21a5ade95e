import { isDeepStrictEqual } from 'node:util';
import { GetCommand } from '@aws-sdk/lib-dynamodb';
import { marshall } from '@aws-sdk/util-dynamodb';
import { getOperation, type Dynamo, type SdkCommand, type Transport } from '@crowsnest/dynamo';
import { itemBytes } from '@crowsnest/embedded';
import { tablesByService, type TableSpec } from '@crowsnest/entities';

type Item = Record<string, unknown>;

interface Action {
  readonly TableName: string;
  readonly Item?: Item;
  readonly Key?: Item;
}

interface Input extends Action {
  readonly ConsistentRead?: boolean;
  readonly TransactItems: Record<string, Action>[];
  readonly RequestItems: Record<string, unknown>;
}

interface Answer {
  readonly Item?: Item;
  readonly Items?: Item[];
  readonly Responses?: Record<string, Item[]>;
}

interface Keys {
  readonly partitionKey?: { name: string };
  readonly sortKey?: { name: string };
}

export interface Units {
  reads: number;
  /** By table or index, and partition key. */
  readonly writes: Map<string, number>;
}

const WRITE_UNIT_BYTES = 1_024;
const READ_UNIT_BYTES = 4_096;

/** Counts capacity units by Amazon's published rules. No local engine reports them for indexes and transactions. */
export class Meter {
  private units: Units = { reads: 0, writes: new Map() };
  private readonly specs: ReadonlyMap<string, TableSpec>;
  private readonly send: Transport;

  constructor(dynamo: Dynamo) {
    const specs = Object.values(tablesByService(dynamo)).flat();
    this.specs = new Map(specs.map((spec) => [spec.table.getName(), spec]));
    this.send = dynamo.transport;
    dynamo.transport = (command): Promise<object> => this.count(command);
  }

  /** All since it was last asked. */
  take(): Units {
    const { units } = this;
    this.units = { reads: 0, writes: new Map() };
    return units;
  }

  private async count(command: SdkCommand): Promise<object> {
    const [operation, input] = [getOperation(command), command.input as Input];
    const actions = writesOf(operation, input);
    const before = await Promise.all(actions.map((action) => this.storedFor(action)));
    try {
      const answer = await this.send(command);
      this.units.reads += readUnitsOf(operation, input, answer);
      return answer;
    } finally {
      // A write whose condition fails is charged too.
      for (const [index, action] of actions.entries())
        this.charge(action, before[index], await this.storedFor(action), operation === 'TransactWriteItems' ? 2 : 1);
    }
  }

  private async storedFor({ TableName, Item, Key }: Action): Promise<Item | undefined> {
    const key = Key ?? only(Item ?? {}, namesOf(this.specOf(TableName).table));
    return ((await this.send(new GetCommand({ TableName, Key: key }))) as Answer).Item;
  }

  private charge(
    { TableName, Item, Key }: Action,
    before: Item | undefined,
    after: Item | undefined,
    times: number,
  ): void {
    const { table, projection } = this.specOf(TableName);
    const add = (place: string, keys: Keys, item: Item, units: number): void => {
      const key = `${place} ${String(item[keys.partitionKey?.name ?? ''])}`;
      this.units.writes.set(key, (this.units.writes.get(key) ?? 0) + units);
    };
    add(TableName, table, Key ?? Item ?? {}, times * writeUnitsOf(before, after));

    for (const [name, index] of Object.entries<Keys>(table.indexes)) {
      const [had, has] = [before, after].map((item) => {
        if (!item || !namesOf(index).every((key) => key in item)) return undefined;
        return projection === 'ALL' ? item : only(item, [...namesOf(index), ...namesOf(table)]);
      });
      if (isDeepStrictEqual(had, has)) continue;
      const staysInPlace = had && has && namesOf(index).every((key) => had[key] === has[key]);
      if (staysInPlace) add(`${TableName}/${name}`, index, has, writeUnitsOf(had, has));
      else for (const entry of [had, has]) if (entry) add(`${TableName}/${name}`, index, entry, writeUnitsOf(entry));
    }
  }

  private specOf(table: string): TableSpec {
    const spec = this.specs.get(table);
    if (!spec) throw new Error(`No service owns the table ${table}`);
    return spec;
  }
}

function writesOf(operation: string, input: Input): Action[] {
  if (operation === 'TransactWriteItems') return input.TransactItems.flatMap((action) => Object.values(action));
  if (operation !== 'BatchWriteItem') return /^(Put|Update|Delete)Item$/.test(operation) ? [input] : [];
  return Object.entries(input.RequestItems as Record<string, Record<string, object>[]>).flatMap(
    ([TableName, requests]) =>
      requests.flatMap((request) => Object.values(request)).map((request) => ({ ...request, TableName })),
  );
}

function readUnitsOf(operation: string, input: Input, { Item, Items, Responses = {} }: Answer): number {
  const unitsOf = (items: readonly (Item | undefined)[], isConsistent?: boolean): number => {
    const bytes = items.reduce((sum, item) => sum + bytesOf(item), 0);
    return Math.max(1, Math.ceil(bytes / READ_UNIT_BYTES)) * (isConsistent ? 1 : 0.5);
  };
  if (['GetItem', 'Query', 'Scan'].includes(operation)) return unitsOf(Items ?? [Item], input.ConsistentRead);
  if (operation !== 'BatchGetItem') return 0;
  return Object.entries(input.RequestItems as Record<string, { Keys: Item[]; ConsistentRead?: boolean }>)
    .flatMap(([table, { Keys, ConsistentRead }]) =>
      Keys.map((_, at) => unitsOf([Responses[table]?.[at]], ConsistentRead)),
    )
    .reduce((sum, units) => sum + units, 0);
}

function writeUnitsOf(...versions: (Item | undefined)[]): number {
  return Math.max(1, ...versions.map((item) => Math.ceil(bytesOf(item) / WRITE_UNIT_BYTES)));
}

function bytesOf(item: Item | undefined): number {
  return item ? itemBytes(marshall(item) as Parameters<typeof itemBytes>[0]) : 0;
}

function namesOf({ partitionKey, sortKey }: Keys): string[] {
  return [partitionKey, sortKey].flatMap((key) => key?.name ?? []);
}

function only(item: Item, names: readonly string[]): Item {
  return Object.fromEntries(names.map((name) => [name, item[name]]));
}
