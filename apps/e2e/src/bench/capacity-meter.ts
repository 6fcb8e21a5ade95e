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

interface Output {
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
export class CapacityMeter {
  private units: Units = { reads: 0, writes: new Map() };
  private readonly specs: ReadonlyMap<string, TableSpec>;
  private readonly send: Transport;

  constructor(dynamo: Dynamo) {
    const specs = Object.values(tablesByService(dynamo)).flat();
    this.specs = new Map(specs.map((spec) => [spec.table.getName(), spec]));
    this.send = dynamo.transport;
    dynamo.transport = (command): Promise<object> => this.count(command);
  }

  /** Returns the units counted since the last call. */
  take(): Units {
    const { units } = this;
    this.units = { reads: 0, writes: new Map() };
    return units;
  }

  private async count(command: SdkCommand): Promise<object> {
    const operation = getOperation(command);
    const input = command.input as Input;
    const actions = getWrites(operation, input);
    const before = await Promise.all(actions.map((action) => this.getStoredItem(action)));
    try {
      const output = await this.send(command);
      this.units.reads += countReadUnits(operation, input, output);
      return output;
    } finally {
      // A write whose condition fails is charged too.
      for (const [index, action] of actions.entries())
        this.charge(
          action,
          before[index],
          await this.getStoredItem(action),
          operation === 'TransactWriteItems' ? 2 : 1,
        );
    }
  }

  private async getStoredItem({ TableName, Item, Key }: Action): Promise<Item | undefined> {
    const key = Key ?? pick(Item ?? {}, getKeyNames(this.getSpec(TableName).table));
    return ((await this.send(new GetCommand({ TableName, Key: key }))) as Output).Item;
  }

  private charge(
    { TableName, Item, Key }: Action,
    before: Item | undefined,
    after: Item | undefined,
    times: number,
  ): void {
    const { table, projection } = this.getSpec(TableName);
    const add = (place: string, keys: Keys, item: Item, units: number): void => {
      const key = `${place} ${String(item[keys.partitionKey?.name ?? ''])}`;
      this.units.writes.set(key, (this.units.writes.get(key) ?? 0) + units);
    };
    add(TableName, table, Key ?? Item ?? {}, times * countWriteUnits(before, after));

    for (const [name, index] of Object.entries<Keys>(table.indexes)) {
      const [had, has] = [before, after].map((item) => {
        if (!item || !getKeyNames(index).every((key) => key in item)) return undefined;
        return projection === 'ALL' ? item : pick(item, [...getKeyNames(index), ...getKeyNames(table)]);
      });
      if (isDeepStrictEqual(had, has)) continue;
      const staysInPlace = had && has && getKeyNames(index).every((key) => had[key] === has[key]);
      if (staysInPlace) add(`${TableName}/${name}`, index, has, countWriteUnits(had, has));
      else for (const entry of [had, has]) if (entry) add(`${TableName}/${name}`, index, entry, countWriteUnits(entry));
    }
  }

  private getSpec(table: string): TableSpec {
    const spec = this.specs.get(table);
    if (!spec) throw new Error(`No service owns the table ${table}`);
    return spec;
  }
}

function getWrites(operation: string, input: Input): Action[] {
  if (operation === 'TransactWriteItems') return input.TransactItems.flatMap((action) => Object.values(action));
  if (operation !== 'BatchWriteItem') return /^(Put|Update|Delete)Item$/.test(operation) ? [input] : [];
  return Object.entries(input.RequestItems as Record<string, Record<string, object>[]>).flatMap(
    ([TableName, requests]) =>
      requests.flatMap((request) => Object.values(request)).map((request) => ({ ...request, TableName })),
  );
}

function countReadUnits(operation: string, input: Input, { Item, Items, Responses = {} }: Output): number {
  const countUnits = (items: readonly (Item | undefined)[], isConsistent?: boolean): number => {
    const bytes = items.reduce((sum, item) => sum + getSize(item), 0);
    return Math.max(1, Math.ceil(bytes / READ_UNIT_BYTES)) * (isConsistent ? 1 : 0.5);
  };
  if (['GetItem', 'Query', 'Scan'].includes(operation)) return countUnits(Items ?? [Item], input.ConsistentRead);
  if (operation !== 'BatchGetItem') return 0;
  return Object.entries(input.RequestItems as Record<string, { Keys: Item[]; ConsistentRead?: boolean }>)
    .flatMap(([table, { Keys, ConsistentRead }]) =>
      Keys.map((_, at) => countUnits([Responses[table]?.[at]], ConsistentRead)),
    )
    .reduce((sum, units) => sum + units, 0);
}

function countWriteUnits(...versions: (Item | undefined)[]): number {
  return Math.max(1, ...versions.map((item) => Math.ceil(getSize(item) / WRITE_UNIT_BYTES)));
}

function getSize(item: Item | undefined): number {
  return item ? itemBytes(marshall(item) as Parameters<typeof itemBytes>[0]) : 0;
}

function getKeyNames({ partitionKey, sortKey }: Keys): string[] {
  return [partitionKey, sortKey].flatMap((key) => key?.name ?? []);
}

function pick(item: Item, names: readonly string[]): Item {
  return Object.fromEntries(names.map((name) => [name, item[name]]));
}
