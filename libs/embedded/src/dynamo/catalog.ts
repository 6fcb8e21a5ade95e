import { prefixUpperBound, type Level } from '../level';
import { validateRequest, type Callback } from './dynalite';
import { TABLES_PREFIX } from './layout';
import { dynamoError, type Request, type TableDescription, type WriteRequest } from './protocol';

/**
 * Returns true for keys whose items never have the key attributes of an index. A write to such a key need not read the
 * earlier item. That matters because LevelDB answers reads of absent keys by compacting, which can take a whole core.
 */
export type NeverIndexedKeys = (key: { PK: string; SK: string }) => boolean;

/**
 * Stores the table descriptions. It replaces dynalite's catalog, which creates a table in two steps, so that a crash
 * between them leaves the table unusable.
 */
export class Catalog {
  private constructor(
    private readonly level: Level,
    private readonly tables: Map<string, TableDescription>,
    private readonly neverIndexedKeys?: NeverIndexedKeys,
  ) {}

  static async open(level: Level, neverIndexedKeys?: NeverIndexedKeys): Promise<Catalog> {
    const stored = await level.values({ gte: TABLES_PREFIX, lt: prefixUpperBound(TABLES_PREFIX) }).all();
    const tables = stored.map((json) => JSON.parse(json) as TableDescription);
    return new Catalog(level, new Map(tables.map((table) => [table.TableName, table])), neverIndexedKeys);
  }

  get(name: unknown): TableDescription {
    const table = this.tables.get(name as string);
    if (!table) throw dynamoError('ResourceNotFoundException', `Requested resource not found: Table: ${String(name)}`);
    return table;
  }

  /** `get` with the callback signature that dynalite uses. */
  readonly getTable = (name: string, done: Callback<TableDescription>): void => done(null, this.get(name));

  isNeverIndexed({ Item, Key }: WriteRequest): boolean {
    const { PK, SK } = Item ?? Key ?? {};
    return this.neverIndexedKeys?.({ PK: PK?.S ?? '', SK: SK?.S ?? '' }) ?? false;
  }

  list(): object {
    return { TableNames: [...this.tables.keys()].sort() };
  }

  async create(request: Request): Promise<object> {
    const table = { ...validateRequest('CreateTable', request), TableStatus: 'ACTIVE' } as TableDescription;
    if (this.tables.has(table.TableName)) throw dynamoError('ResourceInUseException', 'Table already exists');
    await this.save(table);
    return { TableDescription: table };
  }

  describeTimeToLive(request: Request): object {
    const AttributeName = this.get(request.TableName).TimeToLiveAttribute;
    return { TimeToLiveDescription: { AttributeName, TimeToLiveStatus: AttributeName ? 'ENABLED' : 'DISABLED' } };
  }

  /** Applies to items that are written from now on. */
  async updateTimeToLive(request: Request): Promise<object> {
    const specification = request.TimeToLiveSpecification as { AttributeName: string; Enabled: boolean };
    const TimeToLiveAttribute = specification.Enabled ? specification.AttributeName : undefined;
    await this.save({ ...this.get(request.TableName), TimeToLiveAttribute });
    return { TimeToLiveSpecification: specification };
  }

  private async save(table: TableDescription): Promise<void> {
    this.tables.set(table.TableName, table);
    await this.level.writeDurably([[TABLES_PREFIX + table.TableName, JSON.stringify(table)]]);
  }
}
