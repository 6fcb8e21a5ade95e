import { paginateScan, PutCommand } from '@aws-sdk/lib-dynamodb';
import { contentService } from '@crowsnest/content';
import { INCIDENTS } from '@crowsnest/contracts';
import type { StoredItem } from '@crowsnest/dynamo';
import { formatKey, scopeOf } from '@crowsnest/entities';
import { gatewayService } from '@crowsnest/gateway';
import { startService, type ServiceHost } from '@crowsnest/platform';
import { Api, engineEnvironment, openTestHost, type Cleanup } from '@crowsnest/testing';

const ADMIN_TOKEN = 'admin-token';

/** Content in this process, for tests that look into its table or need two replicas on the embedded engines. */
export class ContentFixture {
  readonly tableName: string;

  private constructor(readonly host: ServiceHost) {
    this.tableName = `${host.dynamo.tablePrefix}content`;
  }

  static async open(cleanup: Cleanup): Promise<ContentFixture> {
    return new ContentFixture(
      await openTestHost(cleanup, { ...engineEnvironment(), CROWSNEST_ADMIN_TOKEN: ADMIN_TOKEN }),
    );
  }

  /** Starts a gateway with a replica of its own, and returns it as the admin. */
  async replica(cleanup: Cleanup = this.host.cleanup): Promise<Api> {
    const host = { ...this.host, cleanup };
    const content = (await startService(contentService, host)).server;
    const gateway = await startService(gatewayService({ content }), host);
    return new Api(await gateway.listen(), ADMIN_TOKEN);
  }

  /** Every stored item but unsent events, the format's version, and the tickets' repository with its owner. */
  async items(): Promise<StoredItem[]> {
    const items: StoredItem[] = [];
    const pages = paginateScan(
      { client: this.host.dynamo.documentClient },
      { TableName: this.tableName, ConsistentRead: true },
    );
    for await (const { Items = [] } of pages) items.push(...Items);
    const isOfTickets = (item: StoredItem): boolean =>
      item.scope === scopeOf(INCIDENTS.owner, INCIDENTS.name) ||
      (item._et === 'User' && item.username === INCIDENTS.owner);
    return items.filter((item) => item._et !== 'Unsent' && item.PK !== formatKey.PK && !isOfTickets(item));
  }

  async put(Item: StoredItem): Promise<void> {
    await this.host.dynamo.documentClient.send(new PutCommand({ TableName: this.tableName, Item }));
  }
}
