import type { Run } from '@crowsnest/contracts';
import { randomUUID } from 'node:crypto';

/** Builds a normalized run. By default it is a failure of `acme/api`. */
export function buildRun(fields: Partial<Run> = {}): Run {
  return {
    repo: 'acme/api',
    status: 'failure',
    source: 'custom',
    runAttempt: 1,
    reportId: randomUUID(),
    acceptedAt: new Date().toISOString(),
    via: 'api',
    ...fields,
  };
}
