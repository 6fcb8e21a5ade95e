import type { ServiceName } from '@crowsnest/contracts';
import type { StoreMigration } from '@crowsnest/dynamo';
import type { DynamoConnection } from '@crowsnest/entities';
import type { DynamicModule, Provider, Type } from '@nestjs/common';
import { ServiceContext } from './service-context';

export interface ServiceDefinition {
  readonly name: ServiceName;
  readonly module: Type | DynamicModule;
  /** Of its DynamoDB tables: the first leads from format 1 to 2. A released one is never changed. */
  readonly migrations?: readonly StoreMigration[];
}

/** Provides a class of `libs/entities`, bound to the service's DynamoDB. */
export function provideEntities(Entities: new (binding: DynamoConnection) => object): Provider {
  return {
    provide: Entities,
    inject: [ServiceContext],
    useFactory: ({ dynamo }: ServiceContext) => new Entities(dynamo),
  };
}
