export * from './dynamo/embedded-dynamo';
export * from './folder-lock';
export * from './log/embedded-log';
export * from './postgres';
