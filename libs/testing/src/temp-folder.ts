import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Cleanup } from '@crowsnest/platform';

export { Cleanup } from '@crowsnest/platform';

export function createTempFolder(cleanup: Cleanup): string {
  const folder = mkdtempSync(join(tmpdir(), 'crowsnest-test-'));
  cleanup.add(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
