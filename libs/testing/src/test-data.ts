import { join } from 'node:path';

/** Returns a path inside `TEST_DATA_DIR`, a folder of third-party samples. Tests that need it skip if it is unset. */
export function getTestDataPath(...parts: string[]): string | undefined {
  const folder = process.env.TEST_DATA_DIR;
  return folder ? join(folder, ...parts) : undefined;
}
