export * from './dynamo';
export * from './ensure-tables';
export * from './items';
export * from './merge-shards';
export * from './outbox';
export * from './reads';
export * from './sort-key';
export * from './transactions';
