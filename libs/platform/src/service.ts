import type { ServiceName } from '@crowsnest/contracts';
import type { Binding, TableSpec } from '@crowsnest/entities';
import type { DynamicModule, Provider, Type } from '@nestjs/common';
import { ServiceContext } from './service-context';

export interface ServiceDefinition {
  readonly name: ServiceName;
  readonly module: Type | DynamicModule;
  readonly tables: (binding: Binding) => readonly TableSpec[];
}

/** Provides a class of `libs/entities`, bound to the service's DynamoDB. */
export function provideEntities(Entities: new (binding: Binding) => object): Provider {
  return {
    provide: Entities,
    inject: [ServiceContext],
    useFactory: ({ dynamo }: ServiceContext) => new Entities(dynamo),
  };
}
