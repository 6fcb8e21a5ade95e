import { paginateScan, PutCommand } from '@aws-sdk/lib-dynamodb';
import { INCIDENTS, ROUTES } from '@crowsnest/contracts';
import type { StoredItem } from '@crowsnest/dynamo';
import { formatKey, SummaryBackfill, toScope } from '@crowsnest/entities';
import { startService, type ServiceHost } from '@crowsnest/platform';
import { engineEnvironment, FakeGateway, openTestHost, type Api, type Cleanup } from '@crowsnest/testing';
import { randomUUID } from 'node:crypto';
import { contentService } from '../app.module';

/** Any number of replicas of the content service on fresh engines, behind one fake gateway. */
export class ContentFixture {
  readonly tableName: string;

  private constructor(
    readonly host: ServiceHost,
    private readonly gateway: FakeGateway,
  ) {
    this.tableName = `${host.dynamo.tablePrefix}content`;
  }

  static async open(cleanup: Cleanup): Promise<ContentFixture> {
    const host = await openTestHost(cleanup, engineEnvironment());
    const gateway = await FakeGateway.start(host);
    gateway.enrich = ({ url, body }, identity) => {
      if (url !== ROUTES['enterprise-admin/create-org'].path) return identity;
      const { login, admin, profile_name } = JSON.parse(body.toString()) as {
        login: string;
        admin: string;
        profile_name?: string;
      };
      const organization = {
        id: randomUUID(),
        login,
        profileName: profile_name ?? null,
        createdAt: new Date().toISOString(),
      };
      return { ...identity, organization, users: identity.users?.filter((user) => user.login === admin) };
    };
    return new ContentFixture(host, gateway);
  }

  /** Starts one replica on fresh engines, and returns a client with the admin's token. */
  static async start(cleanup: Cleanup): Promise<Api> {
    return (await ContentFixture.open(cleanup)).startReplica();
  }

  /** Returns a client with the admin's token. */
  async startReplica(cleanup: Cleanup = this.host.cleanup): Promise<Api> {
    const service = await startService(contentService, { ...this.host, cleanup });
    return this.gateway.connectTo(await service.listen());
  }

  /**
   * Every stored item except unpublished events, the records of the format and the backfill, the admin, and the
   * tickets' repository with its owner.
   */
  async items(): Promise<StoredItem[]> {
    const items: StoredItem[] = [];
    const pages = paginateScan(
      { client: this.host.dynamo.documentClient },
      { TableName: this.tableName, ConsistentRead: true },
    );
    for await (const { Items = [] } of pages) items.push(...Items);
    const isBuiltIn = (item: StoredItem): boolean =>
      item.scope === toScope(INCIDENTS.owner, INCIDENTS.name) ||
      (item._et === 'User' && [INCIDENTS.owner, 'admin'].includes(item.username as string));
    return items.filter(
      (item) =>
        !['Unsent', SummaryBackfill.name].includes(item._et as string) && item.PK !== formatKey.PK && !isBuiltIn(item),
    );
  }

  async put(Item: StoredItem): Promise<void> {
    await this.host.dynamo.documentClient.send(new PutCommand({ TableName: this.tableName, Item }));
  }
}
