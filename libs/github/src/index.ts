export type { Installation } from './app-api';
export * from './client';
export * from './clients';
export * from './errors';
export type { Installations } from './installations';
export * from './low-priority-client';
export * from './repo-lister';
