import type { ServiceName } from '@crowsnest/contracts';
import type { StoreMigration } from '@crowsnest/dynamo';
import type { DynamicModule, Type } from '@nestjs/common';

export interface ServiceDefinition {
  readonly name: ServiceName;
  /** The root module. The gateway's must export a `CallerResolver`. */
  readonly module: Type | DynamicModule;
  /** Migrations of the service's DynamoDB tables. The first leads from format 1 to 2. Never change a released one. */
  readonly migrations?: readonly StoreMigration[];
}
