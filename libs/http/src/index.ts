export * from './download';
export * from './fetch-external';
export * from './guarded-lookup';
export * from './link-local';
