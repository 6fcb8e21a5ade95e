export * from './accounts';
export * from './ingest';
export * from './outbox';
export * from './tables';
export * from './tickets';
