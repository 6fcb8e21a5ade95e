export { Disk } from './disk';
export * from './dynamo/embedded-dynamo';
export { itemBytes } from './dynamo/protocol';
export * from './folder-lock';
export * from './log/embedded-log';
export * from './postgres/embedded-postgres';
export { FolderInUseError } from './level';
