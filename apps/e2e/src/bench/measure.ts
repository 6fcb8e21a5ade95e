import type { LoadResult } from './load';

/** Runs the load briefly to warm the server up, and then for the time that counts. */
export type Measure = (load: (seconds: number) => Promise<LoadResult>) => Promise<LoadResult>;
