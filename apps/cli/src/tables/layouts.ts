import type { KeySchemaElement } from '@aws-sdk/client-dynamodb';
import { SERVICE_NAMES, type ServiceName } from '@crowsnest/contracts';
import { Dynamo, tableDefinition } from '@crowsnest/dynamo';
import { tablesByService, type TableSpec } from '@crowsnest/entities';

export interface KeyLayout {
  readonly partitionKey: string;
  readonly sortKey: string | null;
}

export interface IndexLayout extends KeyLayout {
  readonly name: string;
  readonly projection: string;
}

export interface TableLayout extends KeyLayout {
  readonly name: string;
  readonly service: ServiceName;
  readonly billingMode: string;
  readonly attributes: readonly { readonly name: string; readonly type: string }[];
  readonly indexes: readonly IndexLayout[];
  readonly expiryAttribute: string | null;
}

const NO_ENGINE = { call: (): Promise<never> => Promise.reject(new Error('Describing tables sends no request')) };

/** Derived from the same definitions that the services create their tables from. */
export function getTableLayouts(prefix: string): TableLayout[] {
  const specs = tablesByService(Dynamo.inProcess(NO_ENGINE, prefix));
  return SERVICE_NAMES.flatMap((service) => specs[service].map((spec) => toTableLayout(service, spec)));
}

function toTableLayout(service: ServiceName, spec: TableSpec): TableLayout {
  const definition = tableDefinition(spec);
  return {
    name: definition.TableName,
    service,
    ...toKeyLayout(definition.KeySchema),
    billingMode: String(definition.BillingMode),
    attributes: (definition.AttributeDefinitions ?? []).map(({ AttributeName, AttributeType }) => ({
      name: String(AttributeName),
      type: String(AttributeType),
    })),
    indexes: (definition.GlobalSecondaryIndexes ?? []).map(({ IndexName, KeySchema, Projection }) => ({
      name: String(IndexName),
      ...toKeyLayout(KeySchema),
      projection: String(Projection?.ProjectionType),
    })),
    expiryAttribute: spec.expiryAttribute ?? null,
  };
}

function toKeyLayout([hash, range]: readonly KeySchemaElement[] = []): KeyLayout {
  return { partitionKey: String(hash?.AttributeName), sortKey: range?.AttributeName ?? null };
}
